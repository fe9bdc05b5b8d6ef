#pragma once

#include "cli/session.h"
#include "gate/pairs.h"

// Verifies and times what `patterns` select, of the old side and the new; with none, all.
Comparison *compare_sides(Session *const sessions[2], const Side sides[2], char *const *patterns);

// Loads, verifies and times the kernels of two libraries that `patterns` select; with none, all.
Comparison *compare_builds(const Options *options, const char *old_path, const char *new_path,
                           char *const *patterns);
