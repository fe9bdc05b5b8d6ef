// q8_K as the activations of a ternary format, in any lanes: a step is one block.
#pragma once

#include "q8_K/block.h"

typedef block_q8_K ActivationBlock;
enum { BLOCK_WEIGHTS = 256, ACTIVATION_WEIGHTS = 256, STEP_WEIGHTS = 256, BIAS = 1 };
enum { STEP_VECTORS = STEP_WEIGHTS / sizeof(ints) };

typedef struct {
    ints values[STEP_VECTORS];
    ints start; // its lanes add up to minus the activations' sum, which cancels the codes' bias
    __m128 scale;
} Activations;

PB_INLINE int activation_sum(const block_q8_K *y) {
    return sum_of_activations(y);
}

PB_INLINE float activation_scale(const block_q8_K *y) {
    return y->d;
}

PB_INLINE Activations load_activations(const block_q8_K *y, int n) {
    (void)n;
    const __m256i sums = _mm256_loadu_si256((const void *)y->sums);
    Activations loaded;
    loaded.start = extend_with_zeros(_mm256_madd_epi16(sums, _mm256_set1_epi16(-BIAS)));
    loaded.scale = _mm_set1_ps(y->d);
    PB_UNROLL
    for (int v = 0; v < STEP_VECTORS; v++)
        loaded.values[v] = load_ints(y->qs + 4 * LANES * v);
    return loaded;
}

// Adds a block, given its codes in order. Its scale is its last two bytes: converting the last
// eight straight from memory saves a shuffle, and the three other results go unused.
PB_INLINE floats add_block(floats total, const ints codes[STEP_VECTORS], const void *block_end,
                           const Activations *y) {
    ints sums = open_sums(y->start);
    PB_UNROLL
    for (int v = 0; v < STEP_VECTORS; v++)
        sums = add_products(sums, codes[v], y->values[v]);
    const __m128 last = _mm_cvtph_ps(_mm_loadl_epi64((const void *)((const char *)block_end - 8)));
    return add_scaled(total, close_sums(sums, y->start), repeat_last(last * y->scale));
}
