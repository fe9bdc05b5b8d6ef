// Each value rounds to -1, 0 or 1, halves away from zero as in the reference. Horner's rule joins
// four such weights in a byte, and adding 0x55 gives all four their bias at once. The packs'
// shuffling is undone once, on the finished bytes.
#include "loops/avx2_quantize.h"
#include "tq2_0/block.h"

PB_INLINE __m256 choose_scales(__m256 largest, void *blocks, int64_t count) {
    return store_half_scales(largest, blocks, count, sizeof(block_tq2_0), offsetof(block_tq2_0, d));
}

PB_INLINE void encode_block(const float *x, __m256 multiplier, void *block) {
    block_tq2_0 *y = block;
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

static const Avx2QuantizeSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq2_0),
    .keep_sign = false,
    .choose_scales = choose_scales,
    .encode_block = encode_block,
};

static void quantize(const float *x, void *blocks, int64_t n) {
    quantize_by_batches(&steps, x, blocks, n);
}
PB_EXPORT(quantize);
