// Tells a scalar loop from a SIMD one by what it executes, since that turns on how it was compiled.
#pragma once

#include "measure/group.h"

// Whether the kernel runs at least one scalar instruction for each weight.
bool runs_scalar_loop(const Kernel *kernel, const Conditions *conditions, GError **error);
