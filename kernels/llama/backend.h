// ggml's CPU backend, with our products swapped into each graph that it computes.
#pragma once

#include <ggml-backend.h>

// Whether the op is a product that our kernels compute, once its weights are in one of our buffers.
bool is_our_product(const struct ggml_tensor *op);

// Takes over `cpu`, and frees it if memory is short. The result passes for it in every ggml call.
ggml_backend_t backend_around(ggml_backend_t cpu);
