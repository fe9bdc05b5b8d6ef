// Scale so that the largest magnitude is 127, round, and pack to bytes. The reference rounds halves
// away from zero and vcvtps2dq rounds them to even, so each product first gets its last bit set,
// which moves a half just past the tie.
#include "loops/avx2_quantize.h"
#include "q8_0/block.h"

PB_INLINE __m256 choose_scales(__m256 largest, void *blocks, int64_t count) {
    const __m256 scales = _mm256_div_ps(largest, _mm256_set1_ps(127));
    return store_half_scales(scales, blocks, count, sizeof(block_q8_0), offsetof(block_q8_0, d));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, void *block) {
    block_q8_0 *y = block;
    _mm256_storeu_si256((void *)y->qs, undeal(rounded_32_dealt(x, multiplier)));
}

static const Avx2QuantizeSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q8_0),
    .keep_sign = false,
    .choose_scales = choose_scales,
    .encode_block = encode_block,
};

static void quantize(const float *x, void *blocks, int64_t n) {
    quantize_by_batches(&steps, x, blocks, n);
}
PB_EXPORT(quantize);
