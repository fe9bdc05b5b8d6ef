#pragma once

#include "cli/command.h"
#include "runs/comparison.h"

// Loads, verifies and times the kernels of two libraries that `patterns` select; with none, all.
Comparison *compare_builds(const Options *options, const char *old_path, const char *new_path,
                           char *const *patterns);
