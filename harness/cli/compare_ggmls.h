#pragma once

#include "cli/command.h"
#include "runs/comparison.h"

// Loads, verifies and times the kernels of two builds of ggml that `patterns` select; with none,
// those of the types whose code changed.
Comparison *compare_ggmls(const Options *options, const char *old_path, const char *new_path,
                          char *const *patterns);
