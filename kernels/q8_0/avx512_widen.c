// Nothing to unpack. Dequant widens, converts and scales. vpdpbusd wants one unsigned operand, so
// dot flips the weights' sign bits, which adds 128, and the activations' sum cancels that.
#include "common/avx512_lanes.h"
#include "q8_0/avx512_quad.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_q8_0 *x = blocks; n > 0; n -= 32, x++, y += 32) {
        const __m512 d = repeat_half(x->d);
        for (int j = 0; j < 32; j += 16) {
            const __m512i values = _mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)(x->qs + j)));
            _mm512_storeu_ps(y + j, _mm512_cvtepi32_ps(values) * d);
        }
    }
}
PB_EXPORT(dequant);

typedef block_q8_0 Block;
enum { BLOCK_WEIGHTS = 32, BIAS = 128 };

PB_INLINE Quad load_codes(const block_q8_0 *x, int n) {
    const __m512i sign = _mm512_set1_epi8(-128);
    const Quad weights = load_q8_quad(x, n);
    return (Quad){weights.low ^ sign, weights.high ^ sign, weights.scales};
}

#include "q8_0/avx512_biased.h"

EXPORT_DOT_AND_GEMV();
