// Nothing to unpack. Dequant widens, converts and scales. vpdpbusd wants one unsigned operand, so
// dot flips the weights' sign bits, which adds 128, and the activations' sum cancels that.
#include "loops/avx512_quads.h"
#include "q8_0/block.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_q8_0 *x = blocks; n > 0; n -= 32, x++, y += 32) {
        const __m512 d = repeat_half(x->d);
        for (int j = 0; j < 32; j += 16) {
            const __m512i values = _mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)(x->qs + j)));
            store_scaled(y + j, values, d);
        }
    }
}
PB_EXPORT(dequant);

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    load_quad_activations(loaded, y, n, 128);
}

PB_INLINE __m512 add_step(__m512 total, const void *x, const LanesActivations *y, int n) {
    const __m512i sign = _mm512_set1_epi8(-128);
    const Quad weights = load_q8_quad(x, n);
    return add_quad(total, (Quad){weights.low ^ sign, weights.high ^ sign, weights.scales}, y);
}

static const LanesRowSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q8_0),
    .step_weights = QUAD_WEIGHTS,
    .step_activation_bytes = 4 * sizeof(block_q8_0),
    .load_activations = load_activations,
    .add_step = add_step,
};

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
PB_EXPORT_DOT_STATEMENT(lanes_dot(&steps, n, s, x, y));
