// Packing leaves each four neighbours in one dword, where two multiply-adds make them a byte.
#include "q2_0/block.h"

typedef block_q2_0 Block;
enum { BLOCK_WEIGHTS = 64, KEEP_SIGN = 0 };

#include "common/avx2_quantize.h"

PB_INLINE __m256 choose_scales(__m256 largest, Block *y, int64_t blocks) {
    return store_half_scales(largest, y, blocks);
}

PB_INLINE __m256i code_bytes(const float *x, __m256 multiplier) {
    const __m256i place_values = _mm256_set1_epi32(64 << 24 | 16 << 16 | 4 << 8 | 1);
    return sum_word_pairs(_mm256_maddubs_epi16(place_values, rounded_32_dealt(x, multiplier)));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, Block *y) {
    const __m256i words =
        _mm256_packs_epi32(code_bytes(x, multiplier), code_bytes(x + 32, multiplier));
    const __m256i bytes = _mm256_add_epi8(_mm256_packs_epi16(words, words), _mm256_set1_epi8(0x55));
    _mm_storeu_si128((void *)y->qs, _mm_unpacklo_epi8(_mm256_castsi256_si128(bytes),
                                                      _mm256_extracti128_si256(bytes, 1)));
}
