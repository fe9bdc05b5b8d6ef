// `run --model FILE`, when it predicts the model's tokens a second.
#pragma once

#include "cli/command.h"

// It does unless a pattern or an option asks for what only the tables of each shape can show.
bool asks_for_prediction(const Options *options);
int run_prediction(const Options *options); // returns the exit status
