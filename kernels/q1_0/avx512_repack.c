// A row to each 32-bit lane. Four codes of each row cost one gf2p8affineqb and one vpdpbusd, or in
// narrower tiers a shift, a mask and a multiply. The repack only moves bits. A code is twice its
// bit, which is the weight plus 1, and the activations' sum cancels that bias in integers.
#include "loops/lanes_tiles.h"
#include "q1_0/block.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2_lanes);

// Weight 4 k + m of a dword moves to field k of byte m.
PB_INLINE ints recode(ints dwords) {
    return transpose_dword_fields(dwords, 1);
}

PB_INLINE int column_of(int dword, int k) {
    return 32 * dword + 4 * k;
}

// Twice bit k.
PB_INLINE ints codes_of(ints dwords, int k) {
#ifdef PB_ISA_avx512
    // The next row of the matrix makes the next bit of the result.
    return transform_bits(dwords, _mm512_set1_epi64((int64_t)(field_matrix(k, 1) >> 8)));
#else
    const unsigned_ints bits = (unsigned_ints)dwords;
    return (ints)(k ? bits >> (k - 1) : bits + bits) & field_mask(1, 1);
#endif
}

// Rows that fill no tile stay as stored, and go to this kernel.
#ifdef PB_ISA_avx512
#define STORED_GEMV PB_SIBLING(gemv, affine)
#else
#define STORED_GEMV pb_q1_0_gemv_avx2_flip
#endif
pb_gemv_fn STORED_GEMV;

static const LanesTileSteps steps = {
    .block_weights = 128,
    .block_bytes = sizeof(block_q1_0),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_q1_0, d),
    .code_offset = offsetof(block_q1_0, qs),
    .fields = 8,
    .recode = recode,
    .column_of = column_of,
    .codes_of = codes_of,
    .bias = 1,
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
