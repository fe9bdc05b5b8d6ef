// Horner's rule on the signed weights in 16-bit lanes, then 121 for the five biases at once, and
// fixed3's scaling.
#include "fixed3/avx2_steps.h"
#include "tq1_0/block.h"

typedef block_tq1_0 Block;
enum { BLOCK_WEIGHTS = 256, KEEP_SIGN = 0 };

#include "common/avx2_quantize.h"

PB_INLINE __m256 choose_scales(__m256 largest, Block *y, int64_t blocks) {
    return store_half_scales(largest, y, blocks);
}

// The bytes for 16 columns of a run, as words in the order that an in-lane pack leaves them.
PB_INLINE __m256i column_words(const float *x, int stride, __m256 multiplier) {
    __m256i numbers = _mm256_setzero_si256();
    PB_UNROLL
    for (int k = 0; k < 5; k++, x += stride)
        numbers = _mm256_add_epi16(
            k ? multiply_words(numbers, _mm256_set1_epi16(3)) : numbers,
            _mm256_packs_epi32(rounded(x, multiplier), rounded(x + 8, multiplier)));
    return byte_of_number(_mm256_add_epi16(numbers, _mm256_set1_epi16(121)));
}

// The same for qh, in the first four words. Its fifth trit is 0, and so has no bias.
PB_INLINE __m256i last_words(const float *x, __m256 multiplier) {
#define WEIGHT(i) POWER_OF_3(4 - (i) / 8 - (i) % 8 / 4 * 2)
    const __m256i terms = _mm256_mullo_epi16(
        _mm256_packs_epi32(rounded(x, multiplier), rounded(x + 8, multiplier)), WORDS(WEIGHT));
    const __m256i halves = _mm256_add_epi16(terms, _mm256_permute2x128_si256(terms, terms, 1));
    return byte_of_number(_mm256_add_epi16(_mm256_add_epi16(halves, _mm256_srli_si256(halves, 8)),
                                           _mm256_set1_epi16(120)));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, Block *y) {
    const __m256i wide =
        _mm256_packus_epi16(column_words(x, 32, multiplier), column_words(x + 16, 32, multiplier));
    const __m256i rest = undeal(_mm256_packus_epi16(column_words(x + 160, 16, multiplier),
                                                    last_words(x + 240, multiplier)));
    _mm256_storeu_si256((void *)y->qs, undeal(wide));
    memcpy(y->qs + 32, &rest, 16);
    memcpy(y->qh, (const char *)&rest + 16, sizeof y->qh);
}
