// Tells a scalar loop from a SIMD one by what it executes, since that turns on how it was compiled.
#pragma once

#include "measure/group.h"

// Sets is_scalar_peer on each peer that runs at least one scalar instruction for each weight. The
// peers are ggml's kernels, and a user's that is the `baseline`.
bool mark_scalar_peers(const GPtrArray *kernels, const char *baseline, const Conditions *conditions,
                       GError **error);
