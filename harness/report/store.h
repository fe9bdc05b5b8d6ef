#pragma once

#include "runs/run.h"

#define PLOTS_ARE_MISSING "Plots are missing: gnuplot could not draw them."

typedef void Printer(const void *subject, Style style, FILE *out);

// These add to the open folder.
void store_tables(const Run *run, const Table *samples);
void store_documents(Printer *print, const void *subject); // report.md and report.html; plot first

void warn_of_missing_plots(const GError *error);        // on standard error
void note_missing_plots(Run *run, const GError *error); // and among the run's warnings

// Adds the plots and the documents. If gnuplot cannot draw, notes that, and adds the rest.
void store_report(Run *run);
void store_run(Run *run, const Table *samples); // the tables too
