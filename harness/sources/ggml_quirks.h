// What ggml does its own way: the roundings that it gets wrong, and its repacked Q4_0.
#pragma once

#include "sources/kernel.h"

const Deviation *ggml_deviation(const pb_format *format); // NULL if its quantiser has none
const Deviation *ik_deviation(const pb_format *format);   // of ik_llama.cpp's matmul

// Fills `kernel` and returns true if the library has a gemv for the layout of this q4_0 matmul.
bool ggml_repacked_gemv(void *library, const Kernel *matmul, Kernel *kernel);
