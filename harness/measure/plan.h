// Which kernels are timed together, against which baseline, at which sizes.
#pragma once

#include "measure/group.h"
#include "sources/catalog.h"

static inline bool kernel_is_scalar(const Kernel *kernel) {
    return strcmp(kernel->isa, "scalar") == 0;
}

// `wanted` is VARIANT or FORMAT/OP/VARIANT, and may be NULL.
bool kernel_answers_to(const Kernel *kernel, const char *wanted);

// The chosen kernels and the baseline of each, in catalog order. It is an error if none is
// `wanted`.
GPtrArray *with_baselines(const Catalog *catalog, GPtrArray *chosen, const char *wanted);

// A group for each work among `kernels`, which are in catalog order, and each size that applies to
// it. Unless it is NULL, `notes` gets a sentence on the kernels that a size leaves out.
GPtrArray *plan_groups(const GPtrArray *kernels, const GArray *sizes, const char *baseline,
                       const Conditions *conditions, GPtrArray *notes);

// Gives a caveat to each timed group whose baseline would have been one of the `wrong` kernels.
void note_lost_baselines(const GPtrArray *groups, GPtrArray *right, GPtrArray *wrong,
                         const char *baseline);
