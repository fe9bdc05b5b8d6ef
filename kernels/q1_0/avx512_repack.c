// A row to each 32-bit lane. Four codes of each of 16 rows cost one gf2p8affineqb and one vpdpbusd.
// The repack only moves bits. A code is twice its bit, which is the weight plus 1, and the
// activations' sum cancels that bias in integers.
#include "common/avx512_bytes.h"
#include "loops/lanes_tiles.h"
#include "q1_0/block.h"

// Weight 4 k + m of a dword moves to field k of byte m.
PB_INLINE __m512i recode(__m512i dwords) {
    return transpose_dword_fields(dwords, 1);
}

PB_INLINE int column_of(int dword, int k) {
    return 32 * dword + 4 * k;
}

// Twice bit k: the next row of the matrix makes the next bit of the result.
PB_INLINE __m512i codes_of(__m512i dwords, int k) {
    return transform_bits(dwords, _mm512_set1_epi64((int64_t)(field_matrix(k, 1) >> 8)));
}

// Rows that fill no tile stay as stored, and go to this kernel.
pb_gemv_fn PB_SIBLING(gemv, affine);

static const LanesTileSteps steps = {
    .block_weights = 128,
    .block_bytes = sizeof(block_q1_0),
    .scale_offset = offsetof(block_q1_0, d),
    .code_offset = offsetof(block_q1_0, qs),
    .fields = 8,
    .recode = recode,
    .column_of = column_of,
    .codes_of = codes_of,
    .bias = 1,
    .activations = &lanes_q8_0,
    .stored_gemv = PB_SIBLING(gemv, affine),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    lanes_repack(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_tiled_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = LANES_TILE_ROWS);
