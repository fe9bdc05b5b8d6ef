// A repacked byte holds one column of four rows, so all four codes meet the same activation. The
// bytes are multiplied under the masks 0x03, 0x0f and 0x3f, and whole. Each sum less the one before
// is exactly one row's, times its place value. So 64 weights cost three masks and four sdot
// instructions, and none is decoded.
//
// The matmul masks each code where it lies, once for a strip of columns. Its sums start at minus
// the bias, and the place value is divided out in f32, exactly.
#include "loops/neondot_tiles.h"
#include "tq2_0/block.h"

PB_ALSO_BUILD_FOR(neoni8mm);

PB_INLINE int code_of(const void *block, int column) {
    const block_tq2_0 *x = block;
    return x->qs[column / 128 * 32 + column % 32] >> column % 128 / 32 * 2 & 3;
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_tq2_0_gemv_neondot_inplace;

static const neondot_tile_steps steps = {
    .code_of = code_of,
    .scale_offset = offsetof(block_tq2_0, d),
    .block_weights = 256,
    .code_bits = 2,
    .code_step = 1,
    .code_bias = 1,
    .activations = &q8_K_layout,
    .activation_sum = neondot_q8_K_sum,
    .stored_gemv = pb_tq2_0_gemv_neondot_inplace,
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
    neondot_matmul(&steps, pb_q8_K_quantize_neon_round, gemv, n, rows, columns, s, stride, x, y,
                   scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = NEONDOT_TILE_ROWS);
