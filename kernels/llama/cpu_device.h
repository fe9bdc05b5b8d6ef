// Adds our weight buffers to ggml's CPU device, beside its own repacking ones.
#pragma once

#include <ggml-backend.h>

// Call it once, before any model is loaded.
void extend_cpu_device(ggml_backend_dev_t cpu);
