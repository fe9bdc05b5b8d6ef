// A model's tokens a second, as prediction.csv holds them.
#pragma once

#include "runs/run.h"

#define PREDICTION_FILE "prediction.csv"
#define ALL_TYPES "all"
#define MEMORY_LINEUP "memory" // only reading the weights

// One lineup's time for a batch of tokens, on the matrices of one type or of all. Strings are
// interned. A type that is left out has no kernels and no time.
typedef struct {
    const char *lineup, *type;
    const char *kernels; // their variants
    const char *base;    // the lineup that `speedup` is over, or NULL
    const char *guest;   // the user's kernel, if it is all that differs from the base
    int64_t tokens, threads;
    int64_t weights, bytes; // that one token meets
    double weight_share, ms, time_share, tokens_per_s, speedup;
} Forecast;

static inline bool forecast_is_total(const Forecast *forecast) {
    return strcmp(forecast->type, ALL_TYPES) == 0;
}

static inline bool forecast_is_memory(const Forecast *forecast) {
    return strcmp(forecast->lineup, MEMORY_LINEUP) == 0;
}

// These take and give arrays of Forecast.
Table *prediction_table(GArray *prediction);
GArray *prediction_read(const char *folder, const json_t *facts); // NULL if the run has none

// Reports rely on this order: ggml, packbench, those with a guest, memory. Each has its batches
// from the smallest, and each batch has its total, and then its types from the largest.
void prediction_sort(GArray *prediction);

// NULL if there is none.
const Forecast *find_forecast(const GArray *prediction, const char *lineup, int64_t tokens,
                              const char *type);
