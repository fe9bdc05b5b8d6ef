// Times groups in paired rounds, spread over several processes.
#pragma once

#include "measure/culprit.h"

// Which group needs more memory than the machine, or its GPU, has free; NULL if all fit.
char *measure_memory_problem(const GPtrArray *groups);
void measure_check_memory(const GPtrArray *groups); // the same, as an error

// The time for each of so many groups when the user names none.
double measure_default_seconds(guint groups);

// Checks each group's kernels on its work, fills its samples, and returns NULL; or returns, for the
// caller to free, a kernel that failed. `progress` may be NULL.
Culprit *measure(GPtrArray *groups, const Conditions *conditions,
                 void (*progress)(int done, int total));

// Removes the groups that the machine was too busy to time. Returns a sentence on them, or NULL.
char *measure_drop_untimed(GPtrArray *groups);
