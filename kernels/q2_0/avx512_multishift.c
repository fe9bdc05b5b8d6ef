// Codes lie in order, so neighbours need different shifts: vpmultishiftqb has one for every byte.
// They stay unsigned, and the activations' sum cancels the bias of 1.
#include "loops/avx512_quads.h"
#include "q2_0/block.h"

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    load_quad_activations(loaded, y, n, 1);
}

// A step is two blocks. Each qword gets the eight bytes of its run of 32 weights, and
// vpmultishiftqb brings a different field of them to each byte.
PB_INLINE Quad load_codes(const block_q2_0 *x, int n) {
#define SOURCE(i) (18 * ((i) / 32) + 2 + (i) / 16 % 2 * 8 + (i) % 8)
#define SCALE(i) (18 * ((i) / 16 % 2) + (i) % 2)
#define LOW_BIT(i) (2 * ((i) % 16))
#define HIGH_BIT(i) (32 + LOW_BIT(i))
    const __m512i blocks = load_within(x, 0, n / 64 * (int)sizeof *x), mask = _mm512_set1_epi8(3);
    const __m512i bytes = _mm512_permutexvar_epi8(BYTES(SOURCE), blocks);
    return (Quad){_mm512_multishift_epi64_epi8(BYTES(LOW_BIT), bytes) & mask,
                  _mm512_multishift_epi64_epi8(BYTES(HIGH_BIT), bytes) & mask,
                  floats_of_low_words(_mm512_permutexvar_epi8(BYTES(SCALE), blocks))};
}

PB_INLINE __m512 add_step(__m512 total, const void *x, const LanesActivations *y, int n) {
    return add_quad(total, load_codes(x, n), y);
}

static const LanesRowSteps steps = {
    .block_weights = 64,
    .block_bytes = sizeof(block_q2_0),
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
