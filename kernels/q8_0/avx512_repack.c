// A row to each 32-bit lane. vpdpbusd wants one unsigned operand, so the repack flips the sign bit
// of each weight, which adds 128, and the activations' sum cancels that in integers. Nothing is
// left to decode: four weights of each row cost one load and one vpdpbusd.
#include "loops/lanes_tiles.h"
#include "q8_0/block.h"

PB_ALSO_BUILD_FOR(avx2vnni);

PB_INLINE ints recode(ints dwords) {
    return dwords ^ field_mask(7, 1);
}

PB_INLINE int column_of(int dword, int k) {
    (void)k;
    return 4 * dword;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    (void)k;
    return dwords;
}

// Rows that fill no tile stay as stored, and go to this kernel.
#ifdef PB_ISA_avx512
#define STORED_GEMV PB_SIBLING(gemv, widen)
#else
#define STORED_GEMV pb_q8_0_gemv_avx2_widen
#endif
pb_gemv_fn STORED_GEMV;

static const LanesTileSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q8_0),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_q8_0, d),
    .code_offset = offsetof(block_q8_0, qs),
    .fields = 1,
    .recode = recode,
    .column_of = column_of,
    .codes_of = codes_of,
    .bias = 128,
    .activations = &q8_0_layout,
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
    lanes_matmul(&steps, LANES_QUANTIZE_Q8_0, gemv, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = LANES_TILE_ROWS);
