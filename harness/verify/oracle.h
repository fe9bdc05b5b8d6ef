// Judges a kernel's output against the reference.
#pragma once

#include "verify/trial.h"

// Fills `finding` and returns false at the first wrong element.
bool oracle_accepts(const Kernel *kernel, const Trial *trial, const uint8_t *output,
                    Finding *finding, bool *deviated);

// The largest activation with which any row of n weights must still sum exactly.
int exact_activation_limit(const pb_format *format, int64_t n);
