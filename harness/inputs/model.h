// A GGUF file, mapped into memory.
#pragma once

#include "inputs/gguf.h"
#include "inputs/tensor.h"

typedef struct {
    char *name; // the file's, without its folder, and safe to print
    Gguf *gguf;
    uint8_t *mapping;
    size_t bytes;
} Model;

Model *model_open(const char *path); // a file that cannot be used is an error
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

// Gives back the pages around a range that has been read. They stay readable.
void model_release(const Model *model, const uint8_t *start, size_t bytes);

// Appends each decodable Tensor, with rows cut evenly to at most `max_row_weights`, and says in
// `warnings` what was left out or cut. It is an error if there is none.
void model_take_tensors(const Model *model, int64_t max_row_weights, GArray *tensors,
                        GPtrArray *warnings);
