// Which kernel the library uses on a CPU.
#pragma once

#include "kernel.h"

// The best kernel that needs no more than `features`, or NULL.
PB_PUBLIC const pb_kernel *pb_preferred(const pb_format *format, pb_op op, pb_features features,
                                        bool may_repack);
