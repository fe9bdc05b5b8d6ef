// From the rates of a model's shapes to its tokens a second.
#pragma once

#include "measure/inference.h"
#include "runs/prediction.h"

// The Forecasts of each lineup that has none of the `wrong` kernels, and of reading the weights.
// `run` has all of inference_groups.
GArray *predict(const Inference *inference, GPtrArray *wrong, const Run *run, int threads);
