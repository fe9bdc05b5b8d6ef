// A repacked byte holds one column of two rows, and no sum crosses lanes. A mask or a shift and one
// lookup turn 16 nibbles into signed values, which have no bias. The matmul does that once for a
// strip of columns.
#include "iq4_nl/block.h"
#include "loops/neondot_tiles.h"

PB_ALSO_BUILD_FOR(neoni8mm);

PB_INLINE int code_of(const void *block, int column) {
    const block_iq4_nl *x = block;
    return x->qs[column % 16] >> column / 16 * 4 & 15;
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_iq4_nl_gemv_neondot_lut;

static const neondot_tile_steps steps = {
    .code_of = code_of,
    .scale_offset = offsetof(block_iq4_nl, d),
    .block_weights = 32,
    .code_bits = 4,
    .code_step = 1,
    .signed_codes = true,
    .value_table = iq4_nl_values,
    .activations = &q8_0_layout,
    .stored_gemv = pb_iq4_nl_gemv_neondot_lut,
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
