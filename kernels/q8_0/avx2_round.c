// Scale, round and pack to bytes.
#include "q8_0/block.h"

typedef block_q8_0 Block;
enum { BLOCK_WEIGHTS = 32, KEEP_SIGN = 0 };

#include "common/avx2_quantize.h"

PB_INLINE __m256 choose_scales(__m256 largest, Block *y, int64_t blocks) {
    return store_half_scales(_mm256_div_ps(largest, _mm256_set1_ps(127)), y, blocks);
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, Block *y) {
    _mm256_storeu_si256((void *)y->qs, undeal(rounded_32_dealt(x, multiplier)));
}
