// A row to each 32-bit lane. The repack pairs the nibbles anew, so that four dwords hold one
// sub-block, and leaves the 12 bytes of scales and minimums as they are: a lane unpacks four of
// them at a time.
//
// Without VNNI a sub-block's products gather in words: 16 of at most 15 x 127, which fit.
#include "loops/lanes_sub_tiles.h"
#include "q4_K/block.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2);

// Low nibbles are weights 0 to 15 of a sub-block, and high nibbles are weights 16 to 31.
PB_INLINE void arrange(const void *block, uint32_t *dwords) {
    const block_q4_K *x = block;
    const __m128i low = _mm_set1_epi8(0x0f);
    memcpy(dwords, x->scales, sizeof x->scales);
    for (int pair = 0; pair < 4; pair++) {
        const __m128i front = _mm_loadu_si128((const void *)(x->qs + 32 * pair)),
                      back = _mm_loadu_si128((const void *)(x->qs + 32 * pair + 16));
        _mm_storeu_si128((void *)(dwords + 3 + 8 * pair),
                         (front & low) | (_mm_slli_epi16(back, 4) & ~low));
        _mm_storeu_si128((void *)(dwords + 7 + 8 * pair),
                         (_mm_srli_epi16(front, 4) & low) | (back & ~low));
    }
}

PB_INLINE ints codes_of(const ints dwords[SUB_MAX_DWORDS], int q) {
    return lowered_field(dwords[q % 4], q / 4 * 4, 4);
}

// Four scales if `kind` is 0, or four minimums if it is 1, of the first or second four sub-blocks.
PB_INLINE ints four_of(const ints packed[SUB_MAX_DWORDS], int kind, int half) {
    if (half == 0)
        return packed[kind] & field_mask(0, 6);
    return lowered_field(packed[2], 4 * kind, 4) |
           ((ints)((unsigned_ints)packed[kind] >> 2) & field_mask(4, 2));
}

PB_INLINE ints scale_of(const ints packed[SUB_MAX_DWORDS], int sub) {
#define OWN_BYTE(i) ((i) % 4 ? 0x80 : (i) % 16 + sub % 4)
    return shuffle_bytes(four_of(packed, 0, sub / 4), BYTES(OWN_BYTE));
}

PB_INLINE ints minimums_of(const ints packed[SUB_MAX_DWORDS], int p) {
#define OWN_PAIR(i) ((i) % 2 ? 0x80 : (i) % 16 / 4 * 4 + p % 2 * 2 + (i) % 4 / 2)
    return shuffle_bytes(four_of(packed, 1, p / 2), BYTES(OWN_PAIR));
}

// Rows that fill no tile stay as stored, and go to this kernel.
pb_gemv_fn PB_SIBLING(gemv, shift);

static const LanesSubTileSteps steps = {
    .block_bytes = sizeof(block_q4_K),
    .scale_offset = offsetof(block_q4_K, d),
    .sub_weights = 32,
    .scale_dwords = 3,
    .sub_dwords = 4,
    .arrange = arrange,
    .codes_of = codes_of,
    .scale_of = scale_of,
    .minimums_of = minimums_of,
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
