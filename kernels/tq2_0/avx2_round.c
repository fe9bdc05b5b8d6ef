// Horner's rule on the signed weights, then 0x55 for the four biases at once. The packs' shuffling
// is undone once, on the finished bytes.
#include "tq2_0/block.h"

typedef block_tq2_0 Block;
enum { BLOCK_WEIGHTS = 256, KEEP_SIGN = 0 };

#include "common/avx2_quantize.h"

PB_INLINE __m256 choose_scales(__m256 largest, Block *y, int64_t blocks) {
    return store_half_scales(largest, y, blocks);
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, Block *y) {
    PB_UNROLL
    for (int half = 0; half < 2; half++, x += 128) {
        __m256i bytes = rounded_32_dealt(x + 96, multiplier);
        PB_UNROLL
        for (int k = 2; k >= 0; k--) {
            bytes = _mm256_add_epi8(bytes, bytes);
            bytes = _mm256_add_epi8(_mm256_add_epi8(bytes, bytes),
                                    rounded_32_dealt(x + 32 * k, multiplier));
        }
        _mm256_storeu_si256((void *)(y->qs + 32 * half),
                            undeal(_mm256_add_epi8(bytes, _mm256_set1_epi8(0x55))));
    }
}
