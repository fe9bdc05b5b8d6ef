// fixed3's arithmetic, one byte at a time.
#pragma once

#include "base3/bytewise.h"

#define FIXED3_TRITS(byte) BASE3_TRITS((byte)*243 / 256)

// The byte is a fraction of 256. Times 3, its integer part is the next trit.
PB_INLINE uint8_t next_trit(uint8_t *fraction) {
    const uint16_t tripled = (uint16_t)(*fraction * 3);
    *fraction = (uint8_t)tripled;
    return (uint8_t)(tripled >> 8);
}

// ceil(256 number / 243). 256/243 is rounded to 16 fraction bits; the error over 242 steps stays
// below the 1/243 that separates a quotient from the next integer.
PB_INLINE uint8_t fixed3_from_number(unsigned number) {
    return (uint8_t)((number * 69042 + 65535) >> 16);
}

// The same for ten trits: ceil(2^16 number / 3^10).
PB_INLINE uint16_t fixed3w_from_trits(const uint8_t *trits) {
    const unsigned number = 243 * base3_number(trits) + base3_number(trits + 5);
    return (uint16_t)((number * 65536 + 59048) / 59049);
}
