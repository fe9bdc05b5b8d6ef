// The value of largest magnitude maps to -8. Scale, add 8.5 and truncate, as the reference does;
// the clamp to 15 waits until values are words.
#include "loops/avx2_quantize.h"
#include "q4_0/block.h"

PB_INLINE __m256 choose_scales(__m256 largest, void *blocks, int64_t count) {
    const __m256 scales = _mm256_mul_ps(largest, _mm256_set1_ps(-0.125f));
    return store_half_scales(scales, blocks, count, sizeof(block_q4), offsetof(block_q4, d));
}

PB_INLINE __m256i truncated_codes(const float *x, __m256 multiplier) {
    const __m256 scaled = _mm256_mul_ps(_mm256_loadu_ps(x), multiplier);
    return _mm256_cvttps_epi32(_mm256_add_ps(scaled, _mm256_set1_ps(8.5f)));
}

// The nibbles of 16 values, as words in the order that an in-lane pack leaves them.
PB_INLINE __m256i nibbles_dealt(const float *x, __m256 multiplier) {
    const __m256i codes =
        _mm256_packs_epi32(truncated_codes(x, multiplier), truncated_codes(x + 8, multiplier));
    return _mm256_min_epi16(codes, _mm256_set1_epi16(15));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, void *block) {
    block_q4 *y = block;
    const __m256i words = _mm256_or_si256(nibbles_dealt(x, multiplier),
                                          _mm256_slli_epi16(nibbles_dealt(x + 16, multiplier), 4));
    const __m256i bytes = _mm256_packus_epi16(words, words);
    _mm_storeu_si128((void *)y->qs, _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes),
                                                       _mm256_extracti128_si256(bytes, 1)));
}

static const Avx2QuantizeSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q4),
    .keep_sign = true,
    .choose_scales = choose_scales,
    .encode_block = encode_block,
};

static void quantize(const float *x, void *blocks, int64_t n) {
    quantize_by_batches(&steps, x, blocks, n);
}
PB_EXPORT(quantize);
