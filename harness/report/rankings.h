// Every kernel of a run, in a table for each group.
#pragma once

#include "report/document.h"
#include "runs/run.h"

void print_works(const Run *run, bool of_batches, Style style, FILE *out);
void print_folded_works(const Run *run, FILE *out); // for a page, with their plots
