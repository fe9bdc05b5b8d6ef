// The plots of the open folder, kept so that its documents can show them.
#pragma once

#include "runs/table.h"

// Adds `svg` to the open folder. Any `name` will do: the file gets a safe one.
void figure_add(const char *name, const char *svg);

// A page holds the figure and Markdown links it. Prints nothing if it was not drawn.
void print_figure(const char *name, const char *description, Style style, FILE *out);

bool figure_exists(const char *name);
void figures_forget(void);

char *figure_name(const char *kind, const char *family, const char *op); // `op` may be NULL
