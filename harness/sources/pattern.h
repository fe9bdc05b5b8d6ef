// Shell globs on kernel names.
#pragma once

#include <stdbool.h>

// A family's name stands for any of its formats, and a pattern selects all that is beneath it.
bool pattern_selects(const char *pattern, const char *kernel, const char *family);
