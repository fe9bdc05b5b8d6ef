// The columns of summary.csv, for its writer and its reader.
#pragma once

#include "runs/run.h"

typedef struct {
    const char *name;
    size_t offset; // in a Row
    enum { TEXT_COLUMN, INTEGER_COLUMN, NUMBER_COLUMN } type;
    bool required; // every row has a value
} Column;

GArray *summary_columns(const json_t *facts); // of Column; the run's events come last
