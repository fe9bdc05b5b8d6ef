// A run for people to read, in the terminal, as Markdown or as a page.
#pragma once

#include "report/document.h"
#include "runs/run.h"

// The terminal shows the winners last, where the eye is; a document shows them first. CSV and
// JSON are the summary.
void print_report(const Run *run, Style style, FILE *out);

char *describe_machine(const Run *run); // the CPU, any GPU, the compiler and any ggml, in one line
char *format_bytes(int64_t bytes);
char *format_figure(double value); // about three digits, never an exponent

char *describe_origin(const Run *run); // its day and commit

// What tells a row from the others of its `work`: its variant, and its format if they have several.
char *short_name(Rows work, const Row *row);
