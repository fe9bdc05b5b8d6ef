// What the processes so far say about one kernel at one size.
#pragma once

#include "runs/comparison.h"
#include "runs/statistics.h"

// Each value is one process's median of the new time over the old, less 1. They are reordered.

// After the first pass: whether the change is plainly within the threshold, either way.
bool evidence_clears(double *changes, size_t count, double threshold);

// After a retiming. `risk` is the chance allowed of calling an unchanged kernel slower.
Fate evidence_fate(double *changes, size_t count, double threshold, double risk);
