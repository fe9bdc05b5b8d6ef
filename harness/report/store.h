#pragma once

#include "runs/run.h"

// These add to the open folder.
void store_tables(const Run *run, const Table *samples);
void note_missing_plots(Run *run, const GError *error);

// Adds the tables, the Markdown report and the plots to the open folder. If gnuplot cannot draw,
// says so on standard error and among the run's warnings, and adds the rest.
void store_run(Run *run, const Table *samples);
