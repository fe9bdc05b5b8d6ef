// bit_cast without a new format. XOR with 8 turns a nibble that is its weight plus 8 into that
// weight in two's complement, so XOR with 0x88 turns q4_0's bytes into q4_cast's. At the top of a
// dword, such a nibble is 2^28 times its weight, and the scale undoes that exactly.
#include "loops/avx2_dequant.h"
#include "q4_0/block.h"

PB_INLINE void widen(const void *block, __m256i dwords[4]) {
    const block_q4 *x = block;
    const __m256i signed_nibbles = _mm256_xor_si256(repeat_16(x->qs), _mm256_set1_epi8((char)0x88));
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256i bytes = half_as_top_bytes(signed_nibbles, half);
        dwords[half] = _mm256_slli_epi32(bytes, 4);
        dwords[half + 2] = mask_bytes(bytes, 0xf0);
    }
}

static const Avx2DequantSteps dequant_steps = {
    .block_bytes = sizeof(block_q4),
    .scale_type = PB_SCALE_F16,
    .widen = widen,
    .factor = 1 << 28,
};

static void dequant(const void *blocks, float *y, int64_t n) {
    dequant_by_widening(&dequant_steps, blocks, y, n);
}
PB_EXPORT(dequant);
