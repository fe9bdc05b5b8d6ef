// The right results of a product, and how far rounding may take a kernel from them.
#pragma once

#include "verify/trial.h"

typedef struct {
    double value, tolerance;
} Sum;

// In two steps, so that many outputs can be held against one reference.
void oracle_sums(const pb_format *format, const Call *call, Sum *sums); // one for each row
// Whether the output is the sums times `factor`, a power of two of either sign.
bool sums_accept(const Kernel *kernel, const Sum *sums, double factor, const float *output,
                 int64_t rows, Failure *failure, bool *deviated);

// The largest activation with which any row of n weights must still sum exactly.
int exact_activation_limit(const pb_format *format, int64_t n);
