// A weight of -1 or 1 needs no multiply and no bias: its bit is a mask, under which a subtraction
// from zero negates the activation. No activation is -128, so that is exact. vpdpbusd with ones
// then only adds up.
#include "loops/avx512_quads.h"
#include "q1_0/block.h"

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    const Quad quad = load_q8_quad(y, n);
    loaded->values[0] = quad.low;
    loaded->values[1] = quad.high;
    loaded->scales = quad.scales;
}

// A step is one block. One byte shuffle puts its bits in the order of a Quad.
PB_INLINE __m512 add_step(__m512 total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_q1_0 *x = block;
    const __m512i zero = _mm512_setzero_si512(), ones = _mm512_set1_epi8(1);
#define HALF_RUNS(i) ((i) % 8 / 2 * 4 + (i) % 16 / 8 * 2 + (i) % 2)
    __mmask64 masks[2];
    _mm_storeu_si128((void *)masks, _mm_shuffle_epi8(_mm_loadu_si128((const void *)x->qs),
                                                     _mm512_castsi512_si128(BYTES(HALF_RUNS))));
    __asm__("" : "+m"(masks)); // a mask loads from memory for free
    __m512i sums = zero;
    PB_UNROLL
    for (int half = 0; half < 2; half++)
        sums = _mm512_dpbusd_epi32(
            sums, ones, _mm512_mask_sub_epi8(y->values[half], masks[half], zero, y->values[half]));
    // A set bit is +1, so the sums have the wrong sign.
    return _mm512_fnmadd_ps(_mm512_cvtepi32_ps(sums), repeat_half(x->d) * y->scales, total);
}

static const LanesRowSteps steps = {
    .block_weights = 128,
    .block_bytes = sizeof(block_q1_0),
    .step_weights = QUAD_WEIGHTS,
    .step_activation_bytes = 4 * sizeof(block_q8_0),
    .load_activations = load_activations,
    .add_step = add_step,
};
PB_EXPORT_DOT_STATEMENT(lanes_dot(&steps, n, s, x, y));
