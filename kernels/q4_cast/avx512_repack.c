// bit_cast in a matmul, with a row in each 32-bit lane. A nibble that is masked or shifted to the
// top of its byte reads as 16 times its value, and the activations' scale takes the 1/16 exactly.
//
// x86 multiplies an unsigned byte by a signed one, so signed weights have a price that biased ones
// do not. With VNNI the activations are raised by 128, and one more product for each field, shared
// by the columns, cancels that. With AVX2 each column's activations take the weights' signs.
#include "loops/lanes_tiles.h"
#include "q4_0/block.h"

PB_ALSO_BUILD_FOR(avx2vnni, avx2_lanes);

// Low nibbles are weights 0 to 15, and high nibbles are weights 16 to 31.
PB_INLINE int column_of(int dword, int k) {
    return 16 * k + 4 * dword;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    return (ints)((unsigned_ints)dwords << (k ? 0 : 4)) & field_mask(4, 4);
}

// Rows that fill no tile stay as stored, and go to this kernel.
#ifdef PB_ISA_avx512
#define STORED_GEMV PB_SIBLING(gemv, cast)
#else
#define STORED_GEMV pb_q4_cast_gemv_avx2_cast
#endif
pb_gemv_fn STORED_GEMV;

static const LanesTileSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q4),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_q4, d),
    .code_offset = offsetof(block_q4, qs),
    .fields = 2,
    .column_of = column_of,
    .codes_of = codes_of,
    .signed_factor = 16,
    .activations = &q8_0_layout,
    .stored_gemv = STORED_GEMV,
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
