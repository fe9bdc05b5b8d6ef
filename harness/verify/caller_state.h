// Checks that a kernel gives back what its caller relies on: the callee-saved registers, the stack
// pointer and the floating-point controls.
#pragma once

#include "sources/kernel.h"

// Each returns the name of something that was spoilt, or NULL. The registers are put right again.
const char *call_watched(const Kernel *kernel, const Call *call);
const char *repack_watched(const Kernel *kernel, const Call *call);
