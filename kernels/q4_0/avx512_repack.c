// A row to each 32-bit lane: the repack transposes the dwords of a tile, and changes none. Four
// codes of each row then cost one AND and one vpdpbusd, since a nibble is masked where it lies. It
// has a sum of its own, a multiple of its place value, which is shifted down exactly at the end.
//
// Without VNNI, products gather in 16-bit sums, so a nibble is shifted down first. A sum is widened
// after 8 products of at most 15 x 127, before it can overflow.
#include "loops/lanes_tiles.h"
#include "q4_0/block.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2_lanes);

// Low nibbles are weights 0 to 15, and high nibbles are weights 16 to 31.
PB_INLINE int column_of(int dword, int k) {
    return 16 * k + 4 * dword;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    return cheapest_field(dwords, 4 * k, 4);
}

// Rows that fill no tile stay as stored, and go to this kernel.
pb_gemv_fn PB_SIBLING(gemv, bias);

static const LanesTileSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q4),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_q4, d),
    .code_offset = offsetof(block_q4, qs),
    .fields = 2,
    .column_of = column_of,
    .codes_of = codes_of,
    .bias = 8,
    .field_shift = WIDE_SUMS ? 4 : 0,
    .activations = &q8_0_layout,
    .stored_gemv = PB_SIBLING(gemv, bias),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    lanes_repack(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_tiled_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = LANES_TILE_ROWS);

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    lanes_matmul(&steps, LANES_QUANTIZE_Q8_0, gemv, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = LANES_TILE_ROWS);
