// Each value rounds to -1, 0 or 1, halves away from zero as in the reference. Packing leaves each
// four neighbours in one dword, where two multiply-adds make them a byte. Adding 0x55 then gives
// all four their bias of 1 at once.
#include "loops/avx2_quantize.h"
#include "q2_0/block.h"

PB_INLINE __m256 choose_scales(__m256 largest, void *blocks, int64_t count) {
    return store_half_scales(largest, blocks, count, sizeof(block_q2_0), offsetof(block_q2_0, d));
}

PB_INLINE __m256i code_bytes(const float *x, __m256 multiplier) {
    const __m256i place_values = _mm256_set1_epi32(64 << 24 | 16 << 16 | 4 << 8 | 1);
    return sum_word_pairs(_mm256_maddubs_epi16(place_values, rounded_32_dealt(x, multiplier)));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, void *block) {
    block_q2_0 *y = block;
    const __m256i words =
        _mm256_packs_epi32(code_bytes(x, multiplier), code_bytes(x + 32, multiplier));
    const __m256i bytes = _mm256_add_epi8(_mm256_packs_epi16(words, words), _mm256_set1_epi8(0x55));
    _mm_storeu_si128((void *)y->qs, _mm_unpacklo_epi8(_mm256_castsi256_si128(bytes),
                                                      _mm256_extracti128_si256(bytes, 1)));
}

static const Avx2QuantizeSteps steps = {
    .block_weights = 64,
    .block_bytes = sizeof(block_q2_0),
    .keep_sign = false,
    .choose_scales = choose_scales,
    .encode_block = encode_block,
};

static void quantize(const float *x, void *blocks, int64_t n) {
    quantize_by_batches(&steps, x, blocks, n);
}
PB_EXPORT(quantize);
