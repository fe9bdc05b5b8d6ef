// Makes ggml's threads the harness's own. Two teams would each spin on the other's CPUs.
#pragma once

#include <stdbool.h>

// Whether the library's parallel regions run on the harness's OpenMP team.
bool ggml_shares_threads(void *library);

// If the library has LLVM's OpenMP and the harness has GNU's, starts the program again on LLVM's,
// which serves both. Returns if there is no need, or no way.
void ggml_adopt_openmp(void *library);
