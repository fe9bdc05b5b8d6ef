// Which kernel multiplies each of ggml's types.
#pragma once

#include "packbench.h"

#include <ggml.h>

// Says on stderr what it chose, or why it chose nothing. `isa` holds it to one ISA, unless NULL.
bool choose_kernels(const char *isa);

// NULL unless the tensor is a whole matrix that a chosen kernel takes.
const packbench_kernel *kernel_for(const struct ggml_tensor *tensor);
