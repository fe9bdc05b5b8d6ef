// Which kernel to use, by the ranks that their files state.
#pragma once

#include "kernel.h"

// One file's ranks, for one format and variant. They are kept apart from pb_kernel, whose layout
// must match that of older builds.
typedef struct {
    const pb_format *format;
    const char *variant;
    int usual, of_op[PB_OP_COUNT]; // 0 where an op has the usual rank
} pb_ranks;

PB_PUBLIC int pb_rank(const pb_kernel *kernel); // 0 if its file states none

// The highest ranked kernel that needs no more than `features`, or NULL. Of equals, the first by
// name.
PB_PUBLIC const pb_kernel *pb_preferred(const pb_format *format, pb_op op, pb_features features,
                                        bool may_repack);
