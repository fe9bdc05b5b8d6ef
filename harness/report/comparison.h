#pragma once

#include "runs/comparison.h"
#include "runs/table.h"

// The terminal shows the conclusion last, where the eye is; Markdown shows it first.
void print_comparison(const Comparison *comparison, Style style, FILE *out);
