// Times two builds' kernels against each other until each has a verdict.
#pragma once

#include "gate/coverage.h"
#include "measure/culprit.h"

typedef struct {
    Coverage coverage;
    Conditions conditions; // `seconds` is for each pair and size in one pass; 0 for the default
    void (*begin)(const char *format, ...) G_GNUC_PRINTF(1, 2);
    void (*progress)(int done, int total);
} Gate;

// An error if a size cannot hold some pair's work, or does not fit in memory.
void gate_check(const Gate *gate, const GArray *pairs);

// Adds a change for each pair and size, and returns NULL; or adds none, and returns, for the caller
// to free, a kernel that failed.
Culprit *gate_run(const Gate *gate, const GArray *pairs, Comparison *comparison);
