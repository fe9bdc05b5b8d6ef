// A matmul with a row in each 32-bit lane, and a byte shuffle that turns nibbles into their values.
// Raised by 128 they would saturate vpmaddubsw, so they stay signed: it gets their magnitudes,
// which the columns share, and each column's activations take their signs.
#include "iq4_nl/block.h"
#include "loops/lanes_tiles.h"

// Low nibbles are weights 0 to 15, and high nibbles are weights 16 to 31.
PB_INLINE int column_of(int dword, int k) {
    return 16 * k + 4 * dword;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    return look_up_nibble(repeat_table(iq4_nl_values), dwords, k);
}

// Rows that fill no tile stay as stored, and go to this kernel.
pb_gemv_fn PB_SIBLING(gemv, lut);

static const LanesTileSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_iq4_nl),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_iq4_nl, d),
    .code_offset = offsetof(block_iq4_nl, qs),
    .fields = 2,
    .column_of = column_of,
    .codes_of = codes_of,
    .signed_factor = 1,
    .activations = &q8_0_layout,
    .stored_gemv = PB_SIBLING(gemv, lut),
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
