// The parts of a descriptor that dot, gemv and matmul share.
#pragma once

#include "ops/op.h"

bool format_has_activations(const pb_format *format);
bool product_accepts(const Kernel *kernel, const Call *call, Failure *failure, bool *deviated);
void product_simplify(Shrinker *shrinker);
void product_describe(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure);
