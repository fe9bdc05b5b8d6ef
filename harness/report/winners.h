// Who won each group of a run, and what it beat.
#pragma once

#include "report/document.h"
#include "runs/run.h"

// The fastest of ggml's kernels, or of the others; NULL if there is none. `format` may be NULL.
const Row *fastest_of(Rows group, const char *format, bool of_ggml);

// What a winner is set against: in a batch the fastest of ggml's variants, and else the baseline.
const Row *rival_in(Rows group);

char *describe_win(Rows group);
void print_headline(const Run *run, Style style, FILE *out);
void print_winners(const Run *run, Style style, FILE *out);
