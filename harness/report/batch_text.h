// The batches of one work and size, side by side.
#pragma once

#include "report/document.h"
#include "runs/run.h"

void print_batches(const Run *run, Rows size, Style style, FILE *out);
void print_batch_repacks(Rows size, Style style, FILE *out); // how fast they are, in one sentence
