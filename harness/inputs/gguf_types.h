// The tensor types that ggml has given an id, and BitNet's.
#pragma once

#include <kernel.h>

typedef struct {
    int weights, bytes;
    int trailer_bytes; // that follow the last block of a tensor
    int row_header_bytes;
} GgufBlock;

typedef struct {
    const char *name;
    GgufBlock block;
    GgufBlock fork_blocks[2]; // what forks are known to store under the same id; else zeros
    const char *retired_name; // if the first of those is a type that ggml itself has dropped
    bool is_loaded;           // it is defined by the loaded ggml, and is none of our formats
    const pb_format *format;  // for such a type; NULL if it has no decode
} GgufType;

const GgufType *gguf_type(uint32_t id);            // NULL if the id is retired, or not ggml's
void gguf_type_define(uint32_t id, GgufType type); // in place of any that has this id
