// The repack only transposes, so that no sum crosses lanes. There is nothing to decode and no bias:
// 16 weights cost one load, and then only their multiplies.
#include "loops/neondot_tiles.h"
#include "q8_0/block.h"

PB_ALSO_BUILD_FOR(neoni8mm);

PB_INLINE int code_of(const void *block, int column) {
    const block_q8_0 *x = block;
    return (uint8_t)x->qs[column];
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_q8_0_gemv_neondot_widen;

static const neondot_tile_steps steps = {
    .code_of = code_of,
    .scale_offset = offsetof(block_q8_0, d),
    .block_weights = 32,
    .code_bits = 8,
    .code_step = 1,
    .signed_codes = true,
    .activations = &q8_0_layout,
    .stored_gemv = pb_q8_0_gemv_neondot_widen,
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
