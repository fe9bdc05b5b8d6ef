// A CUDA kernel's machine code, as cuobjdump reads it from the module. It needs no GPU.
#pragma once

#include "disassembly/listing.h"
#include "sources/gpu.h"

// The whole kernel, less padding: for the GPU's architecture if one was found and the module has
// it, else for the module's newest. Returns NULL if cuobjdump fails.
Listing *sass_listing(const Kernel *kernel, const Gpu *gpu, GError **error);
