// The tensor types that ggml has given an id.
#pragma once

#include <stdint.h>

typedef struct {
    int weights, bytes;
} GgufBlock;

typedef struct {
    const char *name;
    GgufBlock block;
    GgufBlock fork_blocks[2]; // what forks are known to store under the same id; else zeros
} GgufType;

const GgufType *gguf_type(uint32_t id); // NULL if the id is retired, or not ggml's
