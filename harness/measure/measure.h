// Times groups in paired rounds, spread over several processes.
#pragma once

#include "measure/group.h"

// Which group needs more memory than the machine, or its GPU, has free; NULL if all fit.
char *measure_memory_problem(const GPtrArray *groups);
void measure_check_memory(const GPtrArray *groups); // the same, as an error

// The time for each of so many groups when the user names none.
double measure_default_seconds(guint groups);

// Fills each group's samples, and returns NULL; or returns a kernel that crashed or hung.
// `progress` may be NULL.
const Kernel *measure(GPtrArray *groups, const Conditions *conditions,
                      void (*progress)(int done, int total));
