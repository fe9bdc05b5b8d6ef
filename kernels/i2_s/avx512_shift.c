// A shift and a mask, or one gf2p8affineqb, make a vector of codes. In a dot they stay unsigned;
// the activations' stored sums start the accumulator, and cancel the bias of 1. Without VNNI a
// 16-bit sum holds 16 products of at most 3 x 127, so it cannot overflow.
#include "i2_s/block.h"
#include "loops/lanes_q8_K.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2);

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const uint8_t *x = blocks; n > 0; n -= 128, x += 32, y += 128) {
        PB_UNROLL
        for (int i = 0; i < 128; i += LANES) {
            const lane_sums bytes = (lane_sums)widen_bytes(x + i % 32);
            store_floats(y + i, floats_of((ints)((bytes >> (6 - i / 32 * 2) & 3) - 1)));
        }
    }
}
PB_EXPORT(dequant);

// Each field of 32 bytes is a run of 32 weights, and the highest field comes first.
PB_INLINE floats add_step(floats total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_i2_s *x = block;
    ints sums = open_sums(y->start);
    PB_UNROLL
    for (int v = 0; v < Q8_K_VECTORS; v++) {
        const int run = v * LANES / 8;
        sums = add_products(sums, fields_of_32_bytes(x->qs + run / 4 * 32, 6 - run % 4 * 2, -2, 2),
                            y->values[v]);
    }
    return add_scaled(total, close_sums(sums, y->start), repeat_float(y->scale));
}

static const LanesRowSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_i2_s),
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
