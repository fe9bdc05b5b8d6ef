// Compares stored runs. They were timed apart, so all that they share is put down to the machine.
#pragma once

#include "runs/comparison.h"
#include "runs/run.h"

// Why the runs are from different machines, or NULL if they are not.
char *runs_differ(const Run *a, const Run *b);

// Whether a kernel of `old` is missing from `new` only because scalar kernels are left out of large
// batches: `new` has its op, but none of its batches.
bool is_spared(const Run *old, const Run *new, const char *kernel);

// Judges each row relative to the median change of the rows that both runs have. Sorted.
Comparison *compare_runs(const Run *old, const Run *new, double threshold);
