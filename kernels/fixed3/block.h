// A byte is the base-3 number of five trits over 243, as a fraction of 256 that is rounded up.
#pragma once

#include "base3/block.h"

#define FIXED3_NUMBER(byte) ((byte)*243 / 256)
#define FIXED3_BYTE(number) (((number)*256 + 242) / 243)
#define FIXED3_TRITS(byte) BASE3_TRITS(FIXED3_NUMBER(byte))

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
