// A repacked byte holds one column of eight rows, so all eight bits meet the same activation. The
// bytes are multiplied under the masks 0x01, 0x03 and so on to 0x7f, and whole. Each sum less the
// one before is exactly one row's, times its place value. So 128 weights cost seven masks and eight
// sdot instructions, and none is decoded.
//
// The matmul tests each bit and makes it 1 or -1, once for a strip of columns.
#include "loops/neondot_tiles.h"
#include "q1_0/block.h"

PB_ALSO_BUILD_FOR(neoni8mm);

PB_INLINE int code_of(const void *block, int column) {
    const block_q1_0 *x = block;
    return x->qs[column / 8] >> column % 8 & 1;
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_q1_0_gemv_neondot_test;

static const neondot_tile_steps steps = {
    .code_of = code_of,
    .scale_offset = offsetof(block_q1_0, d),
    .block_weights = 128,
    .code_bits = 1,
    .code_step = 2,
    .code_bias = 1,
    .activations = &q8_0_layout,
    .activation_sum = neondot_q8_0_sum,
    .stored_gemv = pb_q1_0_gemv_neondot_test,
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
