// How a comparison of two builds of ggml is worded, for people who read it in a pull request.
#pragma once

#include "runs/comparison.h"

// Adds four cells: a timed change's rate before and after, its speedup, and that one's interval.
void add_rates(Table *table, const Change *change);

char *describe_builds(const json_t *facts); // the CPU, and each build's commit, hash and compiler
