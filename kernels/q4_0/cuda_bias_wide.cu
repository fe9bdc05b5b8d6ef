// Bias-subtract on four nibbles at once. No weight has 8 subtracted on its own: dequant folds it
// into making a float, and gemv into one sum of the activations.
#include "cuda/export.h"

enum { VALUE_FACTOR = 1, BIAS = 8 };

PB_DEVICE uint32_t nibbles(uint32_t word, unsigned high) {
    return word >> 4 * high & 0x0f0f0f0f;
}

PB_DEVICE float value_of(uint32_t bytes, int i) {
    return unbiased_byte(bytes, i, BIAS);
}

#include "q4_0/cuda_wide.h"
