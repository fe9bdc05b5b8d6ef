// Each value rounds to -1, 0 or 1, halves away from zero as in the reference. Horner's rule joins
// five such weights in a 16-bit lane, and adding 121, which is 11111 in base 3, gives all five
// their bias at once. fixed3's scaling makes that number a byte.
#include "loops/avx2_pack.h"
#include "loops/avx2_quantize.h"
#include "tq1_0/block.h"

PB_INLINE __m256 choose_scales(__m256 largest, void *blocks, int64_t count) {
    return store_half_scales(largest, blocks, count, sizeof(block_tq1_0), offsetof(block_tq1_0, d));
}

// The bytes for 16 columns of a run, as words in the order that an in-lane pack leaves them.
PB_INLINE __m256i column_words(const float *x, int stride, __m256 multiplier) {
    __m256i numbers = _mm256_setzero_si256();
    PB_UNROLL
    for (int k = 0; k < 5; k++, x += stride)
        numbers = _mm256_add_epi16(
            k ? multiply_words(numbers, _mm256_set1_epi16(3)) : numbers,
            _mm256_packs_epi32(rounded(x, multiplier), rounded(x + 8, multiplier)));
    return fixed3_from_number_words(_mm256_add_epi16(numbers, _mm256_set1_epi16(121)));
}

// The same for qh, in the first four words. Its fifth trit is 0, and so has no bias.
PB_INLINE __m256i last_words(const float *x, __m256 multiplier) {
#define WEIGHT(i) POWER_OF_3(4 - (i) / 8 - (i) % 8 / 4 * 2)
    const __m256i terms = _mm256_mullo_epi16(
        _mm256_packs_epi32(rounded(x, multiplier), rounded(x + 8, multiplier)), WORDS(WEIGHT));
    const __m256i halves = _mm256_add_epi16(terms, _mm256_permute2x128_si256(terms, terms, 1));
    return fixed3_from_number_words(_mm256_add_epi16(
        _mm256_add_epi16(halves, _mm256_srli_si256(halves, 8)), _mm256_set1_epi16(120)));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, void *block) {
    block_tq1_0 *y = block;
    const __m256i wide =
        _mm256_packus_epi16(column_words(x, 32, multiplier), column_words(x + 16, 32, multiplier));
    const __m256i rest = undeal(_mm256_packus_epi16(column_words(x + 160, 16, multiplier),
                                                    last_words(x + 240, multiplier)));
    _mm256_storeu_si256((void *)y->qs, undeal(wide));
    memcpy(y->qs + 32, &rest, 16);
    memcpy(y->qh, (const char *)&rest + 16, sizeof y->qh);
}

static const Avx2QuantizeSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq1_0),
    .keep_sign = false,
    .choose_scales = choose_scales,
    .encode_block = encode_block,
};

static void quantize(const float *x, void *blocks, int64_t n) {
    quantize_by_batches(&steps, x, blocks, n);
}
PB_EXPORT(quantize);
