// Tiles with four rows in each byte: three masks and four sdot instructions for 64 weights.
#include "tq2_0/neondot_inplace.h"

enum { CODE_BITS = 2, CODE_STEP = 1, CODE_BIAS = 1 };

PB_INLINE int32x4_t activation_sum(const block_q8_K *y) {
    return vdupq_n_s32(vaddlvq_s16(bias_of(y)));
}

#include "common/neondot_tiles.h"
