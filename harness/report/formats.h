// The formats side by side: how fast each multiplies one token, and a prompt.
#pragma once

#include "report/document.h"
#include "report/wins.h"

typedef enum {
    STREAMED,  // the gemv at its largest size
    NARROWEST, // the matmul at its largest size, with the fewest columns
    WIDEST,    // and with the most, if that is another batch
    LOAD_COUNT
} Load;

// A family's leading format, and its fastest kernel that is not ggml's, if it has one.
typedef struct {
    const char *format;
    double bits;          // a weight; NAN if this release does not know the format
    Win wins[LOAD_COUNT]; // the subject is NULL for a load that was not timed
} FormatWins;

GArray *formats_of(const Run *run); // the fewest bits first

char *describe_load(const Row *row);    // such as "1 token from DRAM" or "512 tokens"
char *describe_formats(const Run *run); // the fastest, and the lead over ggml; NULL without two

// Returns false, and prints nothing, if the run timed neither op.
bool print_formats(const Run *run, Style style, FILE *out);
