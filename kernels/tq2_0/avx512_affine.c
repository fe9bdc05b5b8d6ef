// One gf2p8affineqb turns packed bytes into 64 codes, and one vpdpbusd multiplies them. Codes stay
// unsigned; the activations' stored sums start the accumulator, and cancel the bias of 1.
#include "common/avx512_bytes.h"
#include "loops/lanes_q8_K.h"
#include "tq2_0/block.h"

// The 64 weights from 64 v are two fields of the same 32 bytes. Load those into both halves of a
// vector, and give each half the matrix of a different field.
PB_INLINE __m512i codes_of(const block_tq2_0 *x, int v) {
#define MATRIX(qword) field_matrix(v % 2 * 4 + (qword) / 4 * 2, 2)
    return transform_bits(repeat_32_bytes(x->qs + v / 2 * 32), QWORDS(MATRIX));
}

PB_INLINE __m512 add_step(__m512 total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_tq2_0 *x = block;
    __m512i sums = y->start;
    PB_UNROLL
    for (int v = 0; v < 4; v++)
        sums = _mm512_dpbusd_epi32(sums, codes_of(x, v), y->values[v]);
    return add_scaled(total, sums, last_block_scale(x + 1, y));
}

static const LanesRowSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq2_0),
    .step_weights = 256,
    .step_activation_bytes = sizeof(block_q8_K),
    .load_activations = load_ternary_activations,
    .add_step = add_step,
};

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
PB_EXPORT_DOT_STATEMENT(lanes_dot(&steps, n, s, x, y));
