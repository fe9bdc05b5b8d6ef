// bit_cast. Dequant masks or shifts a nibble to the top of a dword, where it reads as 2^28 times
// its value; the f32 scale takes the 2^-28 exactly.
//
// In a dot the weights come out signed, and vpdpbusd wants one unsigned operand. So the activations
// are raised by 128, and 128 times the weights' sum comes off the result. The bias that the cast
// avoids returns on the other side, where rows cannot share its removal.
#include "common/avx512_bytes.h"
#include "loops/avx512_quads.h"
#include "q4_0/block.h"

PB_INLINE void dequant_block(const uint8_t *qs, __m512 scale, float *y) {
    const u32x16 bytes = (u32x16)spread_bytes(qs, 3);
    store_scaled(y, (__m512i)(bytes << 4), scale);
    store_scaled(y + 16, (__m512i)(bytes & 0xf0000000), scale);
}

static void dequant(const void *x, float *y, int64_t n) {
    dequant_q4_quads(dequant_block, 0x1p-28f, x, y, n);
}
PB_EXPORT(dequant);

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    const __m512i raise = _mm512_set1_epi8(-128);
    const Quad quad = load_q8_quad(y, n);
    loaded->values[0] = quad.low ^ raise;
    loaded->values[1] = quad.high ^ raise;
    loaded->scales = quad.scales;
}

// The signed value of a nibble. A bit matrix can copy the sign upward as cheaply as it can move the
// nibble to the top, which leaves no factor of 16 to undo.
PB_INLINE __m512i signed_nibbles(__m512i bytes, int first) {
    const uint64_t sign_copies = 0x08080808ULL << first;
    return transform_bits(bytes,
                          _mm512_set1_epi64((int64_t)(field_matrix(first, 4) | sign_copies)));
}

PB_INLINE __m512 add_step(__m512 total, const void *x, const LanesActivations *y, int n) {
    const __m512i zero = _mm512_setzero_si512();
    const NibbleQuad packed = load_q4_quad(x, n);
    const __m512i low = signed_nibbles(packed.bytes, 0), high = signed_nibbles(packed.bytes, 4);
    // Minus the sum of two weights fits a byte, so one product cancels the raise of both.
    const __m512i negated = _mm512_sub_epi8(_mm512_sub_epi8(zero, low), high);
    const __m512i start = add_products(zero, _mm512_set1_epi8(-128), negated);
    const __m512i sums = add_products(add_products(start, y->values[0], low), y->values[1], high);
    return add_scaled(total, sums, packed.scales * y->scales);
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
