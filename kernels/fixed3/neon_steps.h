// fixed3's arithmetic, 16 bytes at a time.
#pragma once

#include "common/neon.h"

// ceil(256 v / 243) = v + floor((13 v + 242) / 243). The reciprocal has 22 fraction bits, and its
// error times the largest dividend stays below 1/243. Doubling the dividend leaves the quotient in
// each lane's high byte.
PB_INLINE uint8x16_t fixed3_excess(uint8x8_t numbers) {
    const int16x8_t dividends =
        (int16x8_t)vmlal_u8(vdupq_n_u16(2 * 242), numbers, vdup_n_u8(2 * 13));
    return (uint8x16_t)vqdmulhq_n_s16(dividends, (1 << 22) / 243 + 1);
}

PB_INLINE uint8x16_t fixed3_from_numbers(uint8x16_t numbers) {
    return numbers +
           vuzp2q_u8(fixed3_excess(vget_low_u8(numbers)), fixed3_excess(vget_high_u8(numbers)));
}
