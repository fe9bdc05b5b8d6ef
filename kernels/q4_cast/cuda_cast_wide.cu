// bit_cast on four nibbles at once. dp4a takes the signed bytes as they are; dequant widens each
// with a permute that spreads its sign, since converting a byte directly is a slow instruction.
#include "cuda/export.h"

enum { VALUE_FACTOR = 16, BIAS = 0 };

PB_DEVICE uint32_t nibbles(uint32_t word, unsigned high) {
    return word << 4 * (1 - high) & 0xf0f0f0f0;
}

PB_DEVICE float value_of(uint32_t bytes, int i) {
    return (float)(int32_t)permute(bytes, 0, 0x8880 + 0x1111 * (uint32_t)i);
}

#include "q4_0/cuda_wide.h"
