// What ggml does its own way: the roundings that it gets wrong, and its repacked Q4_0.
#pragma once

#include "sources/kernel.h"

const Deviation *ggml_deviation(const pb_format *format); // NULL if its quantiser has none

// Fills `kernel` and returns true if the library has a repacked gemv for this format and CPU.
bool ggml_repacked_gemv(void *library, const pb_format *format, Kernel *kernel);
