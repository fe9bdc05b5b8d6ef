// A shift and a mask make a vector of codes. They stay unsigned; the activations' stored sums start
// the accumulator, and cancel the bias of 1. Without VNNI a 16-bit sum holds eight products of at
// most 3 x 127, so it cannot overflow.
#include "loops/lanes_q8_K.h"
#include "tq2_0/block.h"

PB_ALSO_BUILD_FOR(avx2vnni);

// Vector v of a block's codes. Each field of 32 bytes is 32 consecutive weights.
PB_INLINE ints codes_of(const block_tq2_0 *x, int v) {
    const int run = v * LANES / 8;
    return fields_of_32_bytes(x->qs + run / 4 * 32, run % 4 * 2, 2, 2);
}

PB_INLINE floats add_step(floats total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_tq2_0 *x = block;
    ints sums = open_sums(y->start);
    PB_UNROLL
    for (int v = 0; v < Q8_K_VECTORS; v++)
        sums = add_products(sums, codes_of(x, v), y->values[v]);
    return add_scaled(total, close_sums(sums, y->start), last_block_scale(x + 1, y));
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
