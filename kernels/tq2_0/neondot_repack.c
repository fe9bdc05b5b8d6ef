// A repacked byte holds one column of four rows, so all four codes meet the same activation. The
// bytes are multiplied under the masks 0x03, 0x0f and 0x3f, and whole. Each sum less the one before
// is exactly one row's, times its place value. So 64 weights cost three masks and four sdot
// instructions, and none is decoded.
#include "loops/neondot_tiles.h"
#include "tq2_0/neon_activations.h"

// q8_K stores its sums, so the bias costs little.
PB_INLINE int32x4_t activation_sum(const void *y) {
    return vdupq_n_s32(vaddlvq_s16(tq2_0_bias(y)));
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn PB_SIBLING(gemv, inplace);

static const neondot_tile_steps steps = {
    .format = &PB_THIS_FORMAT,
    .block_weights = 256,
    .code_bits = 2,
    .code_step = 1,
    .code_bias = 1,
    .part_weights = 256,
    .activation_sum = activation_sum,
    .stored_gemv = PB_SIBLING(gemv, inplace),
};

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    neondot_repack(&steps, n, rows, stored, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neondot_tiled_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = NEONDOT_TILE_ROWS);
