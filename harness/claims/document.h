// Results for people and programs to read.
#pragma once

#include "claims/claim.h"
#include "runs/run.h"

Table *results_table(const GArray *results); // claims.csv

// The terminal shows the verdicts last, where the eye is; a document shows them first, and links to
// `files`, the names of the plots and listings beside it. `files` may be NULL.
void print_results(const GArray *results, const Run *run, Style style, const GPtrArray *files,
                   FILE *out);
