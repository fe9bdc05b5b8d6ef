// The tensor types that ggml has given an id, and BitNet's.
#pragma once

#include <stdint.h>

typedef struct {
    int weights, bytes;
    int trailer_bytes; // that follow the last block of a tensor
} GgufBlock;

typedef struct {
    const char *name;
    GgufBlock block;
    GgufBlock fork_blocks[2]; // what forks are known to store under the same id; else zeros
    const char *retired_name; // if the first of those is a type that ggml itself has dropped
} GgufType;

const GgufType *gguf_type(uint32_t id); // NULL if the id is retired, or not ggml's
