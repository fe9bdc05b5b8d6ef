// The answer that a run's report leads with, and who won each work.
#pragma once

#include "report/document.h"
#include "runs/run.h"

// How the kernels of --kernel did. Returns false, and prints nothing, if there were none.
bool print_users_answer(const Run *run, Style style, FILE *out);

// Which format is fastest, or else the wins of a few works. With many, it may print nothing.
void print_headline(const Run *run, Style style, FILE *out);

void print_winners(const Run *run, Style style, FILE *out); // of the works that take no batch
