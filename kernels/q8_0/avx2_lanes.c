// A matmul with a row in each 32-bit lane. Weights raised by 128 would saturate vpmaddubsw, so they
// stay signed: it gets their magnitudes, which the columns share, and each column's activations
// take their signs. A pair of products is at most 2 x 128 x 127, which fits a word.
#include "loops/lanes_tiles.h"
#include "q8_0/block.h"

PB_INLINE int column_of(int dword, int k) {
    (void)k;
    return 4 * dword;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    (void)k;
    return dwords;
}

// Rows that fill no tile stay as stored, and go to this kernel.
pb_gemv_fn PB_SIBLING(gemv, widen);

static const LanesTileSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q8_0),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_q8_0, d),
    .code_offset = offsetof(block_q8_0, qs),
    .fields = 1,
    .column_of = column_of,
    .codes_of = codes_of,
    .signed_factor = 1,
    .activations = &q8_0_layout,
    .stored_gemv = PB_SIBLING(gemv, widen),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    lanes_repack(&steps, n, rows, x, repacked);
}
PB_EXPORT_REPACK();

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    lanes_matmul(&steps, LANES_QUANTIZE_Q8_0, NULL, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = LANES_TILE_ROWS);
