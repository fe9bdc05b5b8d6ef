// Which kernel the library uses on a CPU.
#pragma once

#include "kernel.h"

// The fastest in fastest.h for a CPU with these features, or where that has no figure, the one of
// the widest ISA. NULL if no kernel of the format and op runs on such a CPU.
PB_PUBLIC const pb_kernel *pb_preferred(const pb_format *format, pb_op op, pb_features features,
                                        bool may_repack);
