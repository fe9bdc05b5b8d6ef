// The check of a quantiser that no format specifies. Most such quantisers search, and two right
// ones may differ in any byte, so it is judged by how well its blocks fit the input.
#pragma once

#include "verify/cases.h"

// Names the reference for one of our formats that has no quantiser. The first loan stands.
void fit_lend_reference(const pb_format *format, pb_quantize_fn *reference);
pb_quantize_fn *fit_reference(const pb_format *format); // NULL unless it is judged by its fit

bool fit_accepts(const Kernel *kernel, const Call *call, Failure *failure);
void fit_describe(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure);
