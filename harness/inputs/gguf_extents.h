// Decides which tensors may be decoded. GGUF stores no tensor's size, and forks reuse type ids, so
// the size that a type implies is held against the room up to the next tensor.
#pragma once

#include "inputs/gguf.h"

// Sets each tensor's bytes, status, format, blocks and scale. Returns NULL, or why the file is
// unusable.
char *gguf_check_extents(Gguf *gguf, const uint8_t *data, uint64_t data_bytes);

static inline uint64_t gguf_padding(const Gguf *gguf, uint64_t bytes) {
    return (gguf->alignment - bytes % gguf->alignment) % gguf->alignment;
}
