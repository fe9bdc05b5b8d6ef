// The value of largest magnitude maps to -127. The reference rounds halves to even here, which is
// what the conversion does by itself. The sums of 16 come from the finished bytes.
#include "loops/avx2_quantize.h"
#include "q8_K/block.h"

PB_INLINE __m256 choose_scales(__m256 largest, void *blocks, int64_t count) {
    block_q8_K *y = blocks;
    const __m256 multipliers = reciprocals_or_zero(_mm256_set1_ps(-127), largest);
    const __m256 scales = reciprocals_or_zero(_mm256_set1_ps(1), multipliers);

    for (int i = 0; i < count; i++)
        y[i].d = scales[i];
    return multipliers;
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, void *block) {
    block_q8_K *y = block;
    PB_UNROLL
    for (int i = 0; i < 256; i += 32) {
#define VALUES(j) _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(x + i + 8 * (j)), multiplier))
        const __m256i bytes = undeal(bytes_dealt((const __m256i[]){PB_TABLE_4(VALUES, 0)}));
        _mm256_storeu_si256((void *)(y->qs + i), bytes);
        // vpsadbw sums unsigned bytes, so each is raised by 128.
        const __m256i eights = _mm256_sad_epu8(_mm256_xor_si256(bytes, _mm256_set1_epi8(-128)),
                                               _mm256_setzero_si256());
        const __m256i sixteens = _mm256_add_epi16(eights, _mm256_srli_si256(eights, 8));
        y->sums[i / 16] = (int16_t)(_mm256_extract_epi16(sixteens, 0) - 16 * 128);
        y->sums[i / 16 + 1] = (int16_t)(_mm256_extract_epi16(sixteens, 8) - 16 * 128);
    }
}

static const Avx2QuantizeSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_q8_K),
    .keep_sign = true,
    .choose_scales = choose_scales,
    .encode_block = encode_block,
};

static void quantize(const float *x, void *blocks, int64_t n) {
    quantize_by_batches(&steps, x, blocks, n);
}
PB_EXPORT(quantize);
