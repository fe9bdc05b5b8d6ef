// Scale, add 8.5 and truncate, as the reference does; the clamp to 15 waits until values are words.
#include "q4_0/block.h"

typedef block_q4 Block;
enum { BLOCK_WEIGHTS = 32, KEEP_SIGN = 1 };

#include "common/avx2_quantize.h"

PB_INLINE __m256 choose_scales(__m256 largest, Block *y, int64_t blocks) {
    return store_half_scales(_mm256_mul_ps(largest, _mm256_set1_ps(-0.125f)), y, blocks);
}

PB_INLINE __m256i nibbles_dealt(const float *x, __m256 multiplier) {
#define CODES(at)                                                                                  \
    _mm256_cvttps_epi32(                                                                           \
        _mm256_add_ps(_mm256_mul_ps(_mm256_loadu_ps(at), multiplier), _mm256_set1_ps(8.5f)))
    return _mm256_min_epi16(_mm256_packs_epi32(CODES(x), CODES(x + 8)), _mm256_set1_epi16(15));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, Block *y) {
    const __m256i words = _mm256_or_si256(nibbles_dealt(x, multiplier),
                                          _mm256_slli_epi16(nibbles_dealt(x + 16, multiplier), 4));
    const __m256i bytes = _mm256_packus_epi16(words, words);
    _mm_storeu_si128((void *)y->qs, _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes),
                                                       _mm256_extracti128_si256(bytes, 1)));
}
