// The parts of a document, each as terminal text, Markdown or HTML. All text stays text.
#pragma once

#include "runs/table.h"

// In HTML these two open and close the page. The terminal shows neither.
void print_title(const char *text, Style style, FILE *out);
void print_ending(Style style, FILE *out);

void print_heading(const char *text, Style style, FILE *out);
void print_paragraph(const char *text, Style style, FILE *out); // wrapped, for the terminal
void print_sentence(Style style, FILE *out, const char *format, ...) G_GNUC_PRINTF(3, 4);
void print_answer(const char *text, Style style, FILE *out); // a paragraph that stands out
void print_table(const Table *table, Style style, FILE *out);

// Details under a heading. A page shows the heading and the gist, and unfolds on a click.
enum { FEW_FOLDS = 3 }; // so few that all may as well start unfolded
void print_fold(const char *heading, const char *gist, bool unfolded, Style style, FILE *out);
void print_fold_end(Style style, FILE *out);

// A cell that starts so is shown as the best of its kind.
#define BEST_MARK "* "

long terminal_width(FILE *out); // from 20 to 80 columns
