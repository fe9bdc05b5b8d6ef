// A run for people to read, in the terminal or as Markdown.
#pragma once

#include "runs/run.h"

// The terminal shows the winners last, where the eye is; a document shows them first.
void print_report(const Run *run, Style style, FILE *out);

void print_heading(const char *text, Style style, FILE *out);
void print_paragraph(const char *text, Style style, FILE *out); // wrapped, for the terminal

char *describe_machine(const Run *run); // the CPU, the compiler and any ggml, in one line
char *format_bytes(int64_t bytes);
char *format_figure(double value); // about three digits, never an exponent

// What tells a row from the others of its `work`: its variant, and its format if they have several.
char *short_name(Rows work, const Row *row);
