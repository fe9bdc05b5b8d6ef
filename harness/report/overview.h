// The report on several runs: machines side by side, and each machine's history.
#pragma once

#include "report/archive.h"

typedef struct {
    const Archive *archive;
    GPtrArray *contests;  // NULL with one machine
    GPtrArray *histories; // of the machines with several runs
    GArray *events;
    bool lacks_plots;
} Overview;

Overview *overview_new(const Archive *archive, double threshold);
void overview_free(Overview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overview, overview_free)

void store_overview(Overview *overview); // adds tables, plots and documents to the open folder

// CSV is the main table: the techniques if there are several machines, or else the changes.
void print_overview(const Overview *overview, Style style, FILE *out);
