// The tuned loops over a block of q4_0 or q4_cast, four nibbles at a time.
#pragma once

#include "loops/cuda_wide.h"
#include "q4_0/block.h"
#include "q8_0/block.h"

PB_HOST_DEVICE const void *q4_block_at(const void *blocks, int64_t i) {
    return (const block_q4 *)blocks + i;
}

PB_HOST_DEVICE const void *q4_activations_at(const void *activations, int64_t i) {
    return (const block_q8_0 *)activations + i;
}

PB_HOST_DEVICE cuda_wide_layout q4_wide_layout(void) {
    const cuda_wide_layout layout = {
        32,          sizeof(block_q4), offsetof(block_q4, qs), offsetof(block_q4, d),
        q4_block_at, q4_activations_at};
    return layout;
}

// A byte for each of a word's low nibbles, or its high ones: `bias` more than `factor` times the
// weight's integer. The factor is a power of two, so dividing the scale by it is exact.
typedef uint32_t q4_word_step(uint32_t word, unsigned high);
// Byte i of those as a float, less the bias.
typedef float q4_float_step(uint32_t bytes, int i);

PB_DEVICE void q4_dequant_quad(q4_word_step *nibbles, q4_float_step *value_of, int factor,
                               const block_q4 *x, unsigned quad, float values[4]) {
    const uint32_t bytes = nibbles(load_4_even(x->qs + 4 * (quad % 4)), quad / 4);
    const float d = float_of_half(x->d) * (1.0f / (float)factor);
    PB_UNROLLED
    for (int i = 0; i < 4; i++)
        values[i] = value_of(bytes, i) * d;
}

// The bias comes off once for all the rows, as its product with the activations.
PB_DEVICE void q4_add_blocks(q4_word_step *nibbles, int factor, int bias,
                             const cuda_loaded_block x[THREAD_ROWS], const block_q8_0 *y,
                             float totals[THREAD_ROWS]) {
    uint32_t activations[8];
    int start = 0;
    PB_UNROLLED
    for (int w = 0; w < 8; w++) {
        activations[w] = load_4_even(y->qs + 4 * w);
        if (bias > 0)
            start = dp4a_ss(0x01010101U * (uint8_t)-bias, activations[w], start);
    }
    const float scale = float_of_half(y->d) * (1.0f / (float)factor);
    PB_UNROLLED
    for (int r = 0; r < THREAD_ROWS; r++) {
        int sum = start;
        PB_UNROLLED
        for (unsigned w = 0; w < 8; w++)
            sum = dp4a_ss(nibbles(x[r].codes[w % 4], w / 4), activations[w], sum);
        totals[r] += (float)sum * (float_of_half(x[r].d) * scale);
    }
}
