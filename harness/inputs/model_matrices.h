// The products that inference makes of a model's tensors, as llama.cpp's names for them tell.
#pragma once

#include "inputs/model.h"

// Matrices of one type and shape that inference uses alike.
typedef struct {
    const GgufTensor *first;
    int64_t rows, row_weights;
    double stored, used;  // how many the model holds, and how many of them one token meets
    bool last_token_only; // a prompt needs their results for its last token alone
} Matrices;

GArray *model_matrices(const Model *model); // of Matrices, in the file's order

bool tensor_holds_experts(const GgufTensor *tensor);

// Doubles, since a tensor that is skipped can claim any shape.
static inline double weights_for_token(const Matrices *matrices) {
    return matrices->used * (double)matrices->rows * (double)matrices->row_weights;
}

double matrix_bytes(const Matrices *matrices); // of one

// For a batch of so many tokens: the multiply-adds in all, and the columns that one matrix meets.
double products_for_batch(const Matrices *matrices, int64_t tokens);
int64_t columns_for_batch(const Matrices *matrices, int64_t tokens);
