// Shifts bring each 2-bit code down. Dequant widens eight bytes once, and for each field shifts it
// to the bottom, where vpermilps picks its scaled value: no mask, no conversion, no multiply. Dot
// leaves each code as its weight plus 1, and the activations' stored sums take that off.
#include "loops/avx2_rows_q8_K.h"
#include "tq2_0/block.h"

// Shifts compete with vpermilps for ports on AMD, so the multiplier does some of them.
PB_INLINE __m256i shift_down(__m256i bytes, int field) {
    if (field % 2)
        return _mm256_mulhi_epu16(bytes, _mm256_set1_epi16((short)(65536 >> 2 * field)));
    return field ? _mm256_srli_epi32(bytes, 2 * field) : bytes;
}

static void dequant(const void *blocks, float *y, int64_t n) {
    const block_tq2_0 *x = blocks;
    for (const block_tq2_0 *end = x + n / 256; x < end; x++) {
        const __m256 scaled = scaled_codes(x->d);
        PB_UNROLL
        for (int half = 0; half < 2; half++) {
            __m256i bytes[4];
            PB_UNROLL
            for (int j = 0; j < 4; j++)
                bytes[j] = widen_8(x->qs + 32 * half + 8 * j);
            PB_UNROLL
            for (int j = 0; j < 16; j++, y += 8)
                _mm256_storeu_ps(y, _mm256_permutevar_ps(scaled, shift_down(bytes[j % 4], j / 4)));
        }
    }
}
PB_EXPORT(dequant);

// Odd fields are masked where they stand, and so count four times; they have a sum of their own,
// which is shifted once. That leaves one shift for four fields.
// That sum is at most 8 x 12 x 127, so it fits a word, and it is a multiple of 4.
PB_INLINE __m256i code_products(const void *block, const int8_t *activations) {
    const block_tq2_0 *x = block;
    __m256i even = _mm256_setzero_si256(), odd = _mm256_setzero_si256();
    PB_UNROLL
    for (int pair = 0; pair < 4; pair++, activations += 64) {
        __m256i bytes = load_32(x->qs + pair / 2 * 32);
        PIN(bytes);
        bytes = pair % 2 ? _mm256_srli_epi16(bytes, 4) : bytes;
        even = _mm256_add_epi16(
            even, _mm256_maddubs_epi16(_mm256_and_si256(bytes, REPEAT_FROM_MEMORY(0x03030303)),
                                       load_32(activations)));
        odd = _mm256_add_epi16(
            odd, _mm256_maddubs_epi16(_mm256_and_si256(bytes, REPEAT_FROM_MEMORY(0x0c0c0c0c)),
                                      load_32(activations + 32)));
    }
    return _mm256_add_epi16(even, _mm256_srai_epi16(odd, 2));
}

static const Avx2WholeBlockSteps dot_steps = {
    .block_bytes = sizeof(block_tq2_0),
    .scale_offset = offsetof(block_tq2_0, d),
    .code_products = code_products,
};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return dot_by_whole_blocks(&dot_steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_whole_blocks(&dot_steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
