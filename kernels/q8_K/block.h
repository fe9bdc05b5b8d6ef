#pragma once

#include <stdint.h>

// 256 activations.
typedef struct {
    float d;
    int8_t qs[256];
    int16_t sums[16];
} block_q8_K;

// What a dot product of codes exceeds that of weights by, when each code is its weight plus 1.
static inline int sum_of_activations(const block_q8_K *block) {
    int sum = 0;
    for (int i = 0; i < 16; i++)
        sum += block->sums[i];
    return sum;
}
