// The right results of a product, and how far rounding may take a kernel from them.
#pragma once

#include "verify/trial.h"

typedef struct {
    double value;
    float tolerance;
    float reach; // the sum's size if each weight were as large as its block's scale allows
} Sum;

// In two steps, so that many outputs can be held against one reference.
void oracle_sums(const pb_format *format, const Call *call, Sum *sums);  // one for each row
void foreign_sums(const pb_format *format, const Call *call, Sum *sums); // its part for those
// Whether the output is the sums times `factor`, a power of two of either sign. Sets
// `deviated` if it takes the kernel's known deviation to accept it.
bool sums_accept(const Kernel *kernel, const Sum *sums, double factor, const float *output,
                 int64_t rows, Failure *failure, bool *deviated);

// The largest activation with which any row of n weights must still sum exactly.
int exact_activation_limit(const pb_format *format, int64_t n);
