// Reads a whole model once, a piece at a time, and totals its tensors by type.
#pragma once

#include "inputs/model.h"
#include "inputs/tensor_statistics.h"

// One tensor, or all of one type.
typedef struct {
    const GgufTensor *first;
    const pb_format *format; // NULL if none is decodable
    int64_t tensors, skipped, weights, bytes;
    const TensorStatistics *statistics; // of those that are decodable; NULL if none is
} Tally;

typedef struct {
    void (*tensor)(const Tally *tally, void *context); // in the file's order
    void (*total)(const Tally *tally, void *context);  // after them, by type id
    void (*progress)(int done, int total);             // may be NULL
    void *context;
    bool skips_statistics; // and so reads no weight
} Surveyor;

double bits_per_weight(const Tally *tally); // NAN if it has no weights

uint64_t model_decodable_bytes(const Model *model);
void model_survey(const Model *model, const Surveyor *surveyor);
