// A GGUF file, or all the files of a split model, mapped into memory.
#pragma once

#include "inputs/gguf.h"
#include "inputs/tensor.h"

typedef struct {
    char *name;    // the file's, without its folder, and safe to print
    Gguf *gguf;    // of the file that was named, but with the tensors of every part
    GArray *files; // of Mapping
    char *absence; // a sentence on the parts that could not be found, or NULL
} Model;

Model *model_open(const char *path); // a file that cannot be used is an error
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

// A decodable tensor, with its rows cut evenly to at most `max_row_weights`.
Tensor tensor_of(const GgufTensor *stored, int64_t max_row_weights);

// Appends each such Tensor, and says in `warnings` what was left out or cut. It is an error if
// there is none.
void model_take_tensors(const Model *model, int64_t max_row_weights, GArray *tensors,
                        GPtrArray *warnings);
