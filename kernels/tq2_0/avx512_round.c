// The four weights of a byte lie in the same lane of four vectors, so packing needs no shuffle:
// each rounded vector is added at its place value, and starting from 0x55 adds the bias to every
// field.
#include "common/avx512_quantize.h"
#include "tq2_0/block.h"

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    for (block_tq2_0 *y = blocks; n > 0; n -= 256, x += 256, y++) {
        const float d = largest_of_256(x);
        const __m512 r = _mm512_set1_ps(reciprocal_or_zero(d));
        y->d = lone_half_from_float(d);
        PB_UNROLL
        for (int m = 0; m < 64; m += 16) {
            __m512i bytes = _mm512_set1_epi32(0x55);
            PB_UNROLL
            for (int k = 0; k < 4; k++)
                bytes = add_digits(bytes, round_scaled(x + m / 32 * 128 + 32 * k + m % 32, r),
                                   1 << 2 * k);
            store_low_bytes(y->qs + m, bytes);
        }
    }
}
PB_EXPORT(quantize);
