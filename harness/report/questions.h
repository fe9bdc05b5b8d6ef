// The two articles' questions, as far as a run answers them: how to unpack trits, and bias or cast.
#pragma once

#include "report/document.h"
#include "runs/run.h"

void print_questions(const Run *run, Style style, FILE *out);
