// One page that needs no other file, no network and no script.
#pragma once

#include "runs/table.h"

void html_begin(const char *title, FILE *out);
void html_end(FILE *out);

void html_text(const char *before, const char *text, const char *after, FILE *out); // amid markup
void html_table(const Table *table, FILE *out);

// gnuplot gives every SVG the same ids, so each in a page needs its own `serial`.
void html_svg(const char *svg, guint serial, const char *description, FILE *out);
