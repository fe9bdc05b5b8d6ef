// The tuned loops over a block of tq1_0. The same trit of four neighbouring bytes is four
// neighbouring weights, so the unit is a word, and the codes are 13 of them.
#pragma once

#include "loops/cuda_wide.h"
#include "q8_K/block.h"
#include "tq1_0/block.h"

PB_HOST_DEVICE const void *tq1_0_block_at(const void *blocks, int64_t i) {
    return (const block_tq1_0 *)blocks + i;
}

PB_HOST_DEVICE const void *tq1_0_activations_at(const void *activations, int64_t i) {
    return (const block_q8_K *)activations + i;
}

PB_HOST_DEVICE cuda_wide_layout tq1_0_wide_layout(void) {
    const cuda_wide_layout layout = {256,
                                     sizeof(block_tq1_0),
                                     offsetof(block_tq1_0, qs),
                                     offsetof(block_tq1_0, d),
                                     tq1_0_block_at,
                                     tq1_0_activations_at};
    return layout;
}

// Trit k of each byte of the word, in that byte.
typedef uint32_t tq1_0_trit_step(uint32_t word, unsigned k);
// The same for every k, in thread t. Each trit is shifted left by its place.
typedef void tq1_0_word_step(uint32_t word, unsigned t, uint32_t trits[5]);
// The place of trit k: 0, 2, 4 or 6.
typedef unsigned tq1_0_place_step(unsigned k);

PB_DEVICE void tq1_0_dequant_quad(tq1_0_trit_step *one_trit, const block_tq1_0 *x, unsigned quad,
                                  float values[4]) {
    const unsigned word = quad < 40 ? quad % 8 : quad < 60 ? 8 + quad % 4 : 12;
    const unsigned k = quad < 40 ? quad / 8 : quad < 60 ? (quad - 40) / 4 : quad - 60;
    const uint32_t trits = one_trit(load_4_even((const char *)x + 4 * word), k);
    const float d = float_of_half(x->d);
    PB_UNROLLED
    for (int i = 0; i < 4; i++)
        values[i] = unbiased_byte(trits, i, 1) * d;
}

// A weight is its trit minus 1, and that 1 comes off as the sum of the activations.
PB_DEVICE void tq1_0_add_blocks(tq1_0_word_step *all_trits, tq1_0_place_step *place_of_trit,
                                const cuda_loaded_block x[THREAD_ROWS], const block_q8_K *y,
                                unsigned t, float totals[THREAD_ROWS]) {
    int sums[THREAD_ROWS][4] = {{0}}; // by place, 2 bits apart
    PB_UNROLLED
    for (unsigned w = 0; w < 13; w++) {
        PB_UNROLLED
        for (int r = 0; r < THREAD_ROWS; r++) {
            uint32_t trits[5];
            all_trits(x[r].codes[w], t, trits);
            PB_UNROLLED
            for (unsigned k = 0; k < 5; k++) {
                int *sum = &sums[r][place_of_trit(k) / 2];
                if (k < TQ1_0_TRITS_IN_BYTE(4 * w))
                    *sum = dp4a_us(trits[k], load_4(y->qs + TQ1_0_WEIGHT_OF_TRIT(4 * w, k)), *sum);
            }
        }
    }
    int excess = 0;
    PB_UNROLLED
    for (int i = 0; i < 16; i += 2)
        excess = add_halves(load_4(y->sums + i), excess);
    PB_UNROLLED
    for (int r = 0; r < THREAD_ROWS; r++) {
        const int sum = sums[r][0] + (sums[r][1] >> 2) + (sums[r][2] >> 4) + (sums[r][3] >> 6);
        totals[r] += (float)(sum - excess) * (float_of_half(x[r].d) * y->d);
    }
}
