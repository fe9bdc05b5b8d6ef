// A repacked byte holds one column of two rows, so both nibbles meet the same activation. The dot
// product of the whole bytes, less that of their low nibbles, is exactly 16 times that of the high
// ones. So 32 weights cost one mask and two sdot instructions, and none is decoded.
#include "loops/neondot_tiles.h"

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn PB_SIBLING(gemv, xor);

static const neondot_tile_steps steps = {
    .format = &PB_THIS_FORMAT,
    .block_weights = 32,
    .code_bits = 4,
    .code_step = 1,
    .code_bias = 8,
    .part_weights = 32,
    .activation_sum = neondot_q8_0_sum,
    .stored_gemv = PB_SIBLING(gemv, xor),
};

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    neondot_repack(&steps, n, rows, stored, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neondot_tiled_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = NEONDOT_TILE_ROWS);
