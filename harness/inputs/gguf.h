// Reads the header of a GGUF file, and trusts none of it.
#pragma once

#include "platform/mapping.h"

#include <glib.h>
#include <kernel.h>

enum {
    GGUF_MAX_DIMENSIONS = 4,
    GGUF_MAX_TENSORS = 65536,
    GGUF_MAX_NAME_BYTES = 512,
    GGUF_MAX_NESTING = 16,
};

// What stands between a tensor and being decoded.
typedef enum {
    GGUF_DECODABLE,
    GGUF_EMPTY,
    GGUF_OTHER_TYPE,
    GGUF_UNKNOWN_TYPE,
    GGUF_PARTIAL_BLOCKS,
    GGUF_WRONG_SIZE,
    GGUF_SHARED_DATA,
    GGUF_MISALIGNED,
    GGUF_RETIRED_TYPE,
    GGUF_UNSUITED_ROWS, // sound, but not whole blocks as the kernels take them
} GgufStatus;

typedef struct {
    char *name; // safe to print
    uint32_t type;
    char type_name[40];
    int dimensions;
    int64_t shape[GGUF_MAX_DIMENSIONS]; // the row first; 1 past `dimensions`
    int64_t weights;
    uint64_t offset; // from the start of the tensor data
    uint64_t bytes;  // by its type or, if that is unknown or contradicted, up to the next tensor
    GgufStatus status;
    const pb_format *format; // these three are set only if it is decodable
    const uint8_t *blocks;
    float scale;  // of the whole tensor; 1 if its format has none
    Mapping file; // for the caller to set
} GgufTensor;

typedef struct {
    uint32_t version, alignment;
    int part, parts;       // of a split model, from 1; else 1 of 1
    uint32_t experts_used; // by one token in each layer; 0 if the file does not say
    size_t tensor_count;
    GgufTensor *tensors;
} Gguf;

// The result points into `file`. On failure it is NULL, and the caller frees `*error`.
Gguf *gguf_parse(const uint8_t *file, size_t length, char **error);
void gguf_free(Gguf *gguf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gguf, gguf_free)

const char *gguf_status_text(GgufStatus status); // NULL if decodable

// UTF-8 on one line that commands no terminal: every other byte is written as \xNN.
char *printable_name(const char *bytes, size_t length);
