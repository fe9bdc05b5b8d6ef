// Judges a kernel's output against the reference.
#pragma once

#include "verify/trial.h"

// The call's input is as stored, and none of its buffers has more than TRIAL_BYTES.
// Fills `finding` and returns false at the first wrong element.
bool oracle_accepts(const Kernel *kernel, const Call *call, Finding *finding, bool *deviated);

// The same for a product, in two steps, so that many outputs can be held against one reference.
typedef struct {
    double value, tolerance;
} Sum;

void oracle_sums(const pb_format *format, const Call *call, Sum *sums); // one for each row
bool sums_accept(const Sum *sums, const float *output, int64_t rows, Finding *finding);

// The largest activation with which any row of n weights must still sum exactly.
int exact_activation_limit(const pb_format *format, int64_t n);
