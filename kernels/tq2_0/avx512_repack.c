// A row to each 32-bit lane: the repack transposes the dwords of a tile, and changes none. Four
// codes of each row then cost one AND and one vpdpbusd, since a field is masked where it lies. It
// has a sum of its own, a multiple of its place value, which is shifted down exactly at the end.
//
// Without VNNI, products gather in 16-bit sums, so a field is shifted down first. A sum is widened
// after 32 products of at most 3 x 127, before it can overflow.
#include "loops/lanes_tiles.h"
#include "tq2_0/block.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2_lanes);

// Each field of 32 bytes is 32 consecutive weights.
PB_INLINE int column_of(int dword, int k) {
    return 128 * (dword / 8) + 32 * k + 4 * (dword % 8);
}

PB_INLINE ints codes_of(ints dwords, int k) {
    return cheapest_field(dwords, 2 * k, 2);
}

// Rows that fill no tile stay as stored, and go to this kernel.
#ifdef PB_ISA_avx512
#define STORED_GEMV PB_SIBLING(gemv, affine)
#else
#define STORED_GEMV PB_SIBLING(gemv, shift)
#endif
pb_gemv_fn STORED_GEMV;

static const LanesTileSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq2_0),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_tq2_0, d),
    .code_offset = offsetof(block_tq2_0, qs),
    .fields = 4,
    .column_of = column_of,
    .codes_of = codes_of,
    .bias = 1,
    .field_shift = WIDE_SUMS ? 2 : 0,
    .activations = &q8_K_layout,
    .stored_gemv = STORED_GEMV,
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
    lanes_matmul(&steps, LANES_QUANTIZE_Q8_K, gemv, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = LANES_TILE_ROWS);
