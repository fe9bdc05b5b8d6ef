// A row to each 32-bit lane. The repack joins each code's six bits, and puts a sub-block's 16 codes
// into three dwords. Twelve lie in the low bits of a byte each, and cost one AND. The last four are
// spread over the top two bits of those bytes.
//
// Codes stay unsigned, and each sum starts at -32 times its activations. Without VNNI that sum is
// two words, which may wrap on the way: each ends as 8 products of at most 32 x 127, which fit.
#include "loops/lanes_sub_tiles.h"
#include "q6_K/block.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2);

PB_INLINE void arrange(const void *block, uint32_t *dwords) {
    typedef uint32_t quads __attribute__((vector_size(16)));
    const block_q6_K *x = block;
    memcpy(dwords, x->scales, sizeof x->scales);
    PB_UNROLL
    for (int sub = 0; sub < 16; sub++) {
        quads nibbles, pairs;
        memcpy(&nibbles, x->ql + sub / 8 * 64 + sub % 4 * 16, sizeof nibbles);
        memcpy(&pairs, x->qh + sub / 8 * 32 + sub % 2 * 16, sizeof pairs);
        const quads codes = (nibbles >> sub % 8 / 4 * 4 & 0x0f0f0f0f) |
                            (pairs >> sub % 8 / 2 * 2 & 0x03030303) << 4;
        const quads last = {codes[3], codes[3], codes[3], codes[3]};
        const quads three = codes | (last << (quads){6, 4, 2, 0} & 0xc0c0c0c0);
        memcpy(dwords + 4 + 3 * sub, &three, 12);
    }
}

PB_INLINE ints codes_of(const ints dwords[SUB_MAX_DWORDS], int q) {
    if (q < 3)
        return dwords[q] & field_mask(0, 6);
    ints codes = repeat_int(0);
    PB_UNROLL
    for (int j = 0; j < 3; j++)
        codes |= (ints)((unsigned_ints)dwords[j] >> (6 - 2 * j)) & field_mask(2 * j, 2);
    return codes;
}

PB_INLINE ints scale_of(const ints packed[SUB_MAX_DWORDS], int sub) {
    return shift_down((ints)((unsigned_ints)packed[sub / 4] << (24 - sub % 4 * 8)), 24);
}

// Rows that fill no tile stay as stored, and go to this kernel.
pb_gemv_fn PB_SIBLING(gemv, shift);

static const LanesSubTileSteps steps = {
    .block_bytes = sizeof(block_q6_K),
    .scale_offset = offsetof(block_q6_K, d),
    .sub_weights = 16,
    .scale_dwords = 4,
    .sub_dwords = 3,
    .bias = 32,
    .arrange = arrange,
    .codes_of = codes_of,
    .scale_of = scale_of,
    .stored_gemv = PB_SIBLING(gemv, shift),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    sub_tiles_repack(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    sub_tiles_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = SUB_TILE_ROWS);

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    sub_tiles_matmul(&steps, gemv, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = SUB_TILE_ROWS);
