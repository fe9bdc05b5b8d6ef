// A byte shuffle and a bit-matrix transpose turn 64 bits into 64 codes, with no mask register on
// the way. A code is twice its bit, which is the weight plus 1, and the activations' sum cancels
// that bias in integers.
#include "common/avx512_bytes.h"
#include "loops/avx512_quads.h"
#include "q1_0/block.h"

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    load_quad_activations(loaded, y, n, 1);
}

// The codes of two of every four bytes, from `first_byte`: one half of each run of 32 weights.
//
// With the weights as its matrix, gf2p8affineqb transposes. Each qword gets one byte of weights, as
// the row that makes bit 1 of the result, and byte i of the other operand selects bit i of that.
PB_INLINE __m512i spread_bits(__m512i bits, int first_byte) {
#define ROW(i) ((i) % 8 == 6 ? (i) / 16 * 4 + first_byte + (i) / 8 % 2 : 0x80)
#define SELECTOR(i) (1 << (i) % 8)
    return transform_bits(BYTES(SELECTOR), _mm512_shuffle_epi8(bits, BYTES(ROW)));
}

// A step is one block.
PB_INLINE __m512 add_step(__m512 total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_q1_0 *x = block;
    const __m512i bits = repeat_16_bytes(x->qs);
    return add_quad(total, (Quad){spread_bits(bits, 0), spread_bits(bits, 2), repeat_half(x->d)},
                    y);
}

static const LanesRowSteps steps = {
    .block_weights = 128,
    .block_bytes = sizeof(block_q1_0),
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
