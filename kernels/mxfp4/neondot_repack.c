// A repacked byte holds one column of two rows, and no sum crosses lanes. A mask or a shift and one
// lookup turn 16 nibbles into signed values, which have no bias. The matmul does that once for a
// strip of columns.
#include "loops/neondot_tiles.h"
#include "mxfp4/block.h"

PB_ALSO_BUILD_FOR(neoni8mm);

PB_INLINE int code_of(const void *block, int column) {
    const block_mxfp4 *x = block;
    return x->qs[column % 16] >> column / 16 * 4 & 15;
}

// The upper half of a scale's float is 128 (e - 1), or 32 (e + 1) for the two subnormal ones:
// whichever is larger.
PB_INLINE float32x4x2_t powers_of_two(const uint8_t *e) {
    const int16x8_t raised = (int16x8_t)vshll_n_u8(vld1_u8(e), 7);
    const int16x8_t upper = vmaxq_s16(raised - 128, (raised >> 2) + 32);
    return (float32x4x2_t){{(float32x4_t)vshll_n_s16(vget_low_s16(upper), 16),
                            (float32x4_t)vshll_high_n_s16(upper, 16)}};
}

static const neondot_own_scales exponents = {.bytes = 1, .of_eight_rows = powers_of_two};

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_mxfp4_gemv_neondot_lut;

static const neondot_tile_steps steps = {
    .code_of = code_of,
    .scale_offset = offsetof(block_mxfp4, e),
    .own_scales = &exponents,
    .block_weights = 32,
    .code_bits = 4,
    .code_step = 1,
    .signed_codes = true,
    .value_table = mxfp4_values,
    .activations = &q8_0_layout,
    .stored_gemv = pb_mxfp4_gemv_neondot_lut,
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
