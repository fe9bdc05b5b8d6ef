// A repacked byte holds one column of two rows, so both nibbles meet the same activation. The dot
// product of the whole bytes, less that of their low nibbles, is exactly 16 times that of the high
// ones. So 32 weights cost one mask and two sdot instructions, and none is decoded.
//
// The matmul masks each code where it lies, once for a strip of columns. Its sums start at minus
// the bias, and the place value is divided out in f32, exactly.
#include "loops/neondot_tiles.h"
#include "q4_0/block.h"

PB_ALSO_BUILD_FOR(neoni8mm);

PB_INLINE int code_of(const void *block, int column) {
    const block_q4 *x = block;
    return x->qs[column % 16] >> column / 16 * 4 & 15;
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_q4_0_gemv_neondot_xor;

static const neondot_tile_steps steps = {
    .code_of = code_of,
    .scale_offset = offsetof(block_q4, d),
    .block_weights = 32,
    .code_bits = 4,
    .code_step = 1,
    .code_bias = 8,
    .activations = &q8_0_layout,
    .activation_sum = neondot_q8_0_sum,
    .stored_gemv = pb_q4_0_gemv_neondot_xor,
};

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    neondot_repack(&steps, n, rows, stored, repacked);
}
PB_EXPORT_REPACK();

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neondot_tiled_gemv(&steps, n, rows, s, x, y);
}
// On the tiles of neoni8mm this gemv has to shuffle, so there it only serves the matmul.
#ifdef PB_ISA_neondot
PB_EXPORT_REPACKED(gemv, .tile_rows = NEONDOT_TILE_ROWS);
#endif

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    neondot_matmul(&steps, pb_q8_0_quantize_neon_round, gemv, n, rows, columns, s, stride, x, y,
                   scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = NEONDOT_TILE_ROWS);
