// CSV columns that are fields of a struct, and those of summary.csv, for its writer and its reader.
#pragma once

#include "runs/run.h"

typedef struct {
    const char *name;
    size_t offset; // in the struct
    enum { TEXT_COLUMN, INTEGER_COLUMN, NUMBER_COLUMN } type;
    bool required; // every row has a value
} Column;

#define COLUMN_TYPE(value)                                                                         \
    _Generic(value, const char * : TEXT_COLUMN, int64_t : INTEGER_COLUMN, double : NUMBER_COLUMN)
#define COLUMN_OF(Struct, field, required)                                                         \
    { G_STRINGIFY(field), offsetof(Struct, field), COLUMN_TYPE((Struct){0}.field), required }

Table *table_of_structs(GArray *rows, const Column *columns, size_t count);

GArray *summary_columns(const json_t *facts); // of Column; the run's events come last

// The start of samples.csv. The counters follow.
#define SAMPLES_HEADER "kernel,size,process,round,position,weights,ns,columns"
