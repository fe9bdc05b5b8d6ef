// Runs the scripts in plots/, which are built into the program.
#pragma once

#include "runs/run.h"

// Text reaches gnuplot only as data or as an argument, never as part of a script.
typedef struct {
    GString *data;
    GStrvBuilder *arguments;
} Plot;

Plot plot_new(void);
void plot_cell(Plot *plot, const char *format, ...) G_GNUC_PRINTF(2, 3);
void plot_end_line(Plot *plot);
void plot_argument(Plot *plot, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef enum { BARS_SCRIPT, COLUMNS_SCRIPT, FORMATS_SCRIPT, LINES_SCRIPT, PANELS_SCRIPT } Script;

// Frees the plot, and adds it to the open folder unless it is empty. If gnuplot fails, adds nothing
// and says why.
bool plot_finish(Plot *plot, Script script, const char *name, GError **error);

unsigned colour_of_isa(const char *isa); // 0xRRGGBB

// Tells apart the kernels of one colour, from 1. `kernels` holds a Row of each.
int marker_of(const GPtrArray *kernels, guint index);
