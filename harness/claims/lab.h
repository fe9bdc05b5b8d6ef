// What an experiment may draw on: verified kernels, their samples, and a model.
#pragma once

#include "runs/statistics.h"
#include "sources/catalog.h"

typedef struct {
    const Catalog *catalog;
    const GPtrArray *kernels; // those that run here and passed verification
    const GPtrArray *groups;  // with their samples
    const GArray *tensors;    // empty without --model
    const Conditions *conditions;
} Lab;

// A lab pattern is a glob on FORMAT/OP/VARIANT, with the shell's @(a|b) and !(a).
bool kernel_fits(const Kernel *kernel, const char *pattern);

const Kernel *lab_kernel(const Lab *lab, const char *pattern, ...) G_GNUC_PRINTF(2, 3); // or NULL
char **lab_isas(const Lab *lab, const char *pattern); // of the kernels that fit, plainest first

typedef GArray *ChooseSizes(const Conditions *conditions);
ChooseSizes in_l1;

// A kernel's samples. `kernel` is NULL if there was none to time.
typedef struct {
    const Kernel *kernel;
    const Group *group;
    guint entrant;
} Timed;

// The fastest of the kernels that fit, at the size with this size_title.
Timed lab_fastest(const Lab *lab, const char *size, const char *pattern, ...) G_GNUC_PRINTF(3, 4);

double ns_per_weight_in(Timed timed, int process); // the median, for all the columns of a batch

// How many times as fast the subject is: round by round for two kernels of one group, and process
// by process for work that cannot share rounds.
Estimate timed_speedup(Timed subject, Timed rival);
Estimate speedup_by_process(const double subject_ns[PROCESSES], const double rival_ns[PROCESSES]);
