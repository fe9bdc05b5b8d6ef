// A run that predicts a model's tokens a second, for people to read.
#pragma once

#include "runs/run.h"

// `run` is a Run that has a prediction. CSV and JSON are the rows of prediction.csv.
void print_prediction(const void *run, Style style, FILE *out);
