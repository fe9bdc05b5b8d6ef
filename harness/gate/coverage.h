// The sizes that the gate times a pair at, and what that leaves out.
#pragma once

#include "gate/pairs.h"
#include "measure/group.h"

typedef struct {
    const int64_t *chosen_columns; // or NULL
    const GArray *chosen;          // the user's sizes, or NULL for the usual ones
    const Conditions *conditions;
    guint cpus;   // that may be used
    bool of_ggml; // its builds get the few sizes that fit in a pull request
} Coverage;

GArray *coverage_sizes(const Coverage *coverage, const KernelPair *pair);

// In one sentence. `unchecked` kernels cannot run here.
char *coverage_gaps(const Coverage *coverage, guint unchecked);
