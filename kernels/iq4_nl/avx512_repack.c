// A row to each 32-bit lane, and a byte shuffle that turns nibbles into their values. vpdpbusd
// wants one operand unsigned, so the table is raised by 128, and the activations' sum cancels that.
#include "iq4_nl/block.h"
#include "loops/lanes_tiles.h"

PB_ALSO_BUILD_FOR(avx2vnni);

enum { BIAS = 128 };

// Low nibbles are weights 0 to 15, and high nibbles are weights 16 to 31.
PB_INLINE int column_of(int dword, int k) {
    return 16 * k + 4 * dword;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    return look_up_nibble(raised_table(iq4_nl_values, BIAS), dwords, k);
}

// Rows that fill no tile stay as stored, and go to this kernel.
#ifdef PB_ISA_avx512
#define STORED_GEMV PB_SIBLING(gemv, lut)
#else
#define STORED_GEMV pb_iq4_nl_gemv_avx2_lut
#endif
pb_gemv_fn STORED_GEMV;

static const LanesTileSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_iq4_nl),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_iq4_nl, d),
    .code_offset = offsetof(block_iq4_nl, qs),
    .fields = 2,
    .column_of = column_of,
    .codes_of = codes_of,
    .bias = BIAS,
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
