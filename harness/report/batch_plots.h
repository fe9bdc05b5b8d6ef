// Throughput against columns, with the formats side by side. It shows where unpacking stops
// mattering. There is one plot for each size that has several batches.
#pragma once

#include "runs/run.h"

bool add_batch_plots(const Run *run, GError **error);           // to the open folder
void print_batch_plots(const Run *run, Style style, FILE *out); // those that were drawn
