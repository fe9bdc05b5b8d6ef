// Bias-subtract. Dequant masks or shifts a nibble down and subtracts 8. Dot never subtracts from a
// weight: vpdpbusd wants one unsigned operand, so the nibbles go in as they are, and 8 times the
// activations' sum comes off the integer result.
#include "loops/avx512_quads.h"
#include "q4_0/block.h"

// Without VNNI a 16-bit sum holds four products of at most 15 x 127, so it cannot overflow.
PB_ALSO_BUILD_FOR(avx512bw);

enum { BIAS = 8 };

#ifdef PB_ISA_avx512
PB_INLINE void dequant_block(const uint8_t *qs, __m512 scale, float *y) {
    const u32x16 bytes = (u32x16)spread_bytes(qs, 0);
    store_scaled(y, (__m512i)((bytes & 15) - BIAS), scale);
    store_scaled(y + 16, (__m512i)((bytes >> 4) - BIAS), scale);
}

static void dequant(const void *x, float *y, int64_t n) {
    dequant_q4_quads(dequant_block, 1, x, y, n);
}
PB_EXPORT(dequant);
#endif

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    load_quad_activations(loaded, y, n, BIAS);
}

PB_INLINE __m512 add_step(__m512 total, const void *x, const LanesActivations *y, int n) {
    const NibbleQuad packed = load_q4_quad(x, n);
    const __m512i low = lowered_field(packed.bytes, 0, 4), high = lowered_field(packed.bytes, 4, 4);
    return add_quad(total, (Quad){low, high, packed.scales}, y);
}

static const LanesRowSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q4),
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
