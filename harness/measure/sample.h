// Times an entrant's calls, so that neither another process nor a branch predictor bends the
// figure.
#pragma once

#include "measure/runner.h"

// Each returns false if the threads kept losing their CPUs.
bool sample_take(const Runner *runner, Sample *sample);
bool sample_calibrate(Runner *runner); // sets its calls and call_ns

// Whether a calibrated kernel is faster on values that it has just seen than on new ones.
bool sample_shows_learning(const Runner *runner);
