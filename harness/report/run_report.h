// A run for people to read, in the terminal, as Markdown or as a page.
#pragma once

#include "runs/run.h"

// The terminal gets only the answers of a run of many formats, unless `in_full`. A document always
// has the answers, and then every table. CSV and JSON are summary.csv.
void print_report(const Run *run, Style style, bool in_full, FILE *out);
