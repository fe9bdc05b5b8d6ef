// The tensor types that ggml has given an id.
#pragma once

#include <stdint.h>

typedef struct {
    int weights, bytes;
} GgufBlock;

typedef struct {
    const char *name;
    GgufBlock block;
    GgufBlock fork_block; // what a fork stores under the same id; zeros if none is known to
} GgufType;

const GgufType *gguf_type(uint32_t id); // NULL if the id is retired, or not ggml's
