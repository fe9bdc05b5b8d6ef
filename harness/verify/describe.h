#pragma once

#include "verify/trial.h"

#include <stdio.h>

// Says, in lines, what went wrong and on which input.
void describe_failure(FILE *out, const Kernel *kernel, const Trial *trial, const Finding *finding);
