#pragma once

#include "verify/trial.h"

#include <stdio.h>

// Says, in lines, what went wrong and on which input.
void describe_failure(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure);

// Steps for an op's own description. print_weight returns the weight's block, and ends no line.
void print_block(FILE *out, const char *label, const pb_format *format, const uint8_t *block);
const uint8_t *print_weight(FILE *out, const pb_format *format, const uint8_t *row, int64_t index);
