// ggml's buffers, for tensors that may be our matrices.
#pragma once

#include "llama/matrix.h"

#include <ggml-backend-impl.h>

// For a model's weights, as one of the CPU's extra buffer types. It keeps no stored copies.
extern struct ggml_backend_buffer_type weight_buffers;
// For the module's own device. It holds any tensor, and gives back whatever it was given.
extern struct ggml_backend_buffer_type device_buffers;

// The matrix that a tensor is, or is a view of; or NULL.
Matrix *matrix_of(const struct ggml_tensor *tensor);
