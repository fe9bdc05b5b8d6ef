// tq1_0's bytes as centred fractions. Let x(0) be a byte minus 128, and x(k+1) = 3 x(k), wrapped to
// a signed byte. What wraps away is the weight, with its bias already removed:
//
//     256 w(k) = 3 x(k) - x(k+1)
#pragma once

#include "common/neon.h"
#include "tq1_0/block.h"

// x(k), given x(0) and x(k-1). Alternating the two ways loads the pipes evenly.
PB_INLINE uint8x16_t fractions_at(int k, uint8x16_t first, uint8x16_t previous) {
    if (k % 2)
        return tripled(previous);
    // Written out, because compilers turn a multiply by a constant into longer sequences.
    uint8x16_t product;
    __asm__("mul %0.16b, %1.16b, %2.16b"
            : "=w"(product)
            : "w"(first), "w"(vdupq_n_u8(k == 2 ? 9 : 81)));
    return product;
}

// x(0) of the 16 bytes from qs[m].
PB_INLINE uint8x16_t first_fractions(const block_tq1_0 *x, int m) {
    return vld1q_u8(x->qs + m) ^ 0x80;
}

// x(0) to x(3) of the four bytes of qh, which is the order of weights 240 to 255.
#define QH_POWER(i) POWER_OF_3((i) / 4)
PB_INLINE uint8x16_t last_fractions(const block_tq1_0 *x) {
    uint32_t bytes;
    memcpy(&bytes, x->qh, sizeof bytes);
    return (uint8x16_t)vdupq_n_u32(bytes ^ 0x80808080) * (uint8x16_t){PB_TABLE_16(QH_POWER, 0)};
}
#undef QH_POWER
