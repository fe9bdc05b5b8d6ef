// The tuned loops of tq1_0. The same trit of four neighbouring bytes is four neighbouring weights,
// so the unit is a word. The including file defines, each with a byte of result for a byte of word:
//   one_trit(word, k)          trit k
//   all_trits(word, t, trits)  in thread t, each trit k, shifted left by place_of_trit(k)
#pragma once

#include "tq1_0/cuda_block.h"

PB_DEVICE void dequant_quad(const Block *x, unsigned quad, float values[4]) {
    const unsigned word = quad < 40 ? quad % 8 : quad < 60 ? 8 + quad % 4 : 12;
    const unsigned k = quad < 40 ? quad / 8 : quad < 60 ? (quad - 40) / 4 : quad - 60;
    const uint32_t trits = one_trit(load_4_even((const char *)x + 4 * word), k);
    const float d = float_of_half(x->d);
    PB_UNROLLED
    for (int i = 0; i < 4; i++)
        values[i] = unbiased_byte(trits, i, 1) * d;
}

#include "cuda/tiles.h"
#include "cuda/wide_dequant.h"

// A weight is its trit minus 1, and that 1 comes off as the sum of the activations.
PB_DEVICE void add_blocks(const LoadedBlock x[THREAD_ROWS], const Activations *y, unsigned t,
                          float totals[THREAD_ROWS]) {
    int sums[THREAD_ROWS][4] = {{0}}; // by place, 2 bits apart
    PB_UNROLLED
    for (unsigned w = 0; w < CODE_WORDS; w++) {
        PB_UNROLLED
        for (int r = 0; r < THREAD_ROWS; r++) {
            uint32_t trits[5];
            all_trits(x[r].codes[w], t, trits);
            PB_UNROLLED
            for (unsigned k = 0; k < 5; k++) {
                int *sum = &sums[r][place_of_trit(k) / 2];
                if (k < trits_in_byte(4 * w))
                    *sum = dp4a_us(trits[k], load_4(y->qs + weight_of_trit(4 * w, k)), *sum);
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

#include "cuda/wide_gemv.h"
