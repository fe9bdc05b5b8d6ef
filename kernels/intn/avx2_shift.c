// Bias shifts a field to the bottom of each byte, masks it and subtracts; cast shifts it to the top
// and masks it. Both then widen the same way. AVX2 shifts only words, so each part of a field needs
// its own mask.
#include "common/avx2.h"
#include "intn/block.h"

// Field k of 32 columns, with its lowest bit at bit `to`, and zeros around it.
PB_INLINE __m256i field(const __m256i *rows, int k, int to) {
    __m256i bits = _mm256_setzero_si256();
    PB_UNROLL
    for (int row = k * BITS / 8; row <= (k * BITS + BITS - 1) / 8; row++) {
        const int shift = 8 * row - k * BITS + to;
        const int kept = (shift >= 0 ? 0xff << shift : 0xff >> -shift) & ((1 << BITS) - 1) << to;
        const __m256i moved =
            shift >= 0 ? _mm256_slli_epi16(rows[row], shift) : _mm256_srli_epi16(rows[row], -shift);
        bits = _mm256_or_si256(bits, mask_bytes(shift ? moved : rows[row], (uint8_t)kept));
    }
    return bits;
}

PB_INLINE __m256i values(const __m256i *rows, int k) {
    return CAST ? field(rows, k, 8 - BITS)
                : _mm256_sub_epi8(field(rows, k, 0), _mm256_set1_epi8(1 << (BITS - 1)));
}

static void dequant(const void *blocks, float *y, int64_t n) {
    const block_intn *x = blocks;
    // Alternate dwords go to alternate lanes, so that widening within lanes leaves weights in
    // order.
    const __m256i deal = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    for (int64_t i = 0; i < n / 256; i++) {
        const __m256 d = _mm256_mul_ps(repeat_half(x[i].d),
                                       _mm256_set1_ps(0x1p-24f / (CAST ? 1 << (8 - BITS) : 1)));
        __m256i rows[BITS];
        PB_UNROLL
        for (int row = 0; row < BITS; row++)
            rows[row] = _mm256_permutevar8x32_epi32(load_32(x[i].qs[row]), deal);
        PB_UNROLL
        for (int k = 0; k < 8; k++) {
            const __m256i bytes = values(rows, k);
            PB_UNROLL
            for (int j = 0; j < 4; j++, y += 8)
                store_scaled(y, quarter_as_top_bytes(bytes, j), d);
        }
    }
}
PB_EXPORT(dequant);
