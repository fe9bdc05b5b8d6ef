#pragma once

#include "measure/group.h"
#include "runs/statistics.h"

// Times one kernel against itself in L1. On a perfect machine the speedup is exactly 1;
// on one that is too busy it is NAN.
Estimate measure_noise(const Kernel *kernel, const Conditions *conditions);
