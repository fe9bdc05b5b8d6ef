// A finding's comparisons, as tables and as a plot.
#pragma once

#include "claims/finding.h"

#define OUTCOME_MARKS "Marks: + faster, = same, - slower, ? too noisy to tell."

Table *matchups_grid(const Finding *finding);    // narrow enough for a terminal
Table *matchups_in_full(const Finding *finding); // a row for each, with its kernels

// Adds the plot to the open folder.
bool plot_matchups(const Finding *finding, const char *machine, const char *name, GError **error);
