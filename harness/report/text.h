// The names, figures and cells that all reports share.
#pragma once

#include "report/document.h"
#include "runs/run.h"

#include <math.h>

// A paragraph for each item of the list `key` in run.json.
void print_facts(const Run *run, const char *key, const char *prefix, Style style, FILE *out);

char *describe_machine(const Run *run); // the CPU, any GPU, the compiler and any ggml, in one line
char *format_bytes(int64_t bytes);
char *format_figure(double value); // about three digits, never an exponent
char *format_share(double share);  // as a percentage; NULL for NAN

const char *unit_of(const Row *row);   // of its rate, in words
char *describe_extent(const Row *row); // its bytes, and any shape and threads

// A multiply-add is two operations, as llama.cpp's test-backend-ops counts them.
static inline double gflops_of(double gweights_per_s) {
    return 2 * gweights_per_s;
}

#define BATCH_RATES "In a batch, a weight counts once for each column."

char *describe_origin(const Run *run); // its day, minute (UTC) and commit
GDateTime *date_of(const Run *run);

// Cells that are empty for NAN.
void add_figure(Table *table, double value, const char *unit);
void add_share(Table *table, double share);
#define add_measured(table, format, value)                                                         \
    (isnan(value) ? table_text(table, NULL) : table_printf(table, format, value))

guint count_works(const Run *run);
bool has_several_formats(Rows rows);
char *caveats_in_groups(const GArray *groups); // of Rows, which may be empty; or NULL

GPtrArray *distinct_kernels(Rows rows); // a Row of each, in order of first appearance

// What tells a row from the others of its `work`: its variant, and its format if they have several.
char *short_name(Rows work, const Row *row);
char *name_of_row(const Row *row, bool with_format); // a peer's scalar loop is called one
