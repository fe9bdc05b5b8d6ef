#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// 256 weights, in eight sub-blocks of 32.
typedef struct {
    uint16_t d, dmin;
    uint8_t scales[12];
    uint8_t qs[128];
} block_q4_K;

// The 6-bit scales of the eight sub-blocks, or their minimums, as the bytes of one number: that of
// sub-block 0 is lowest. The last four have their top two bits in the bytes of the first four.
static inline uint64_t q4_K_six_bits(const block_q4_K *block, bool minimums) {
    uint32_t first, last;
    memcpy(&first, block->scales + (minimums ? 4 : 0), sizeof first);
    memcpy(&last, block->scales + 8, sizeof last);
    last = (last >> (minimums ? 4 : 0) & 0x0f0f0f0f) | (first >> 2 & 0x30303030);
    return (first & 0x3f3f3f3f) | (uint64_t)last << 32;
}

static inline uint64_t q4_K_scales(const block_q4_K *block) {
    return q4_K_six_bits(block, false);
}

static inline uint64_t q4_K_minimums(const block_q4_K *block) {
    return q4_K_six_bits(block, true);
}
