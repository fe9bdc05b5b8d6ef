// Ten trits in 16 bits, as a fraction of 2^16.
#pragma once

#include "base3/block.h"

// ceil(2^16 number / 3^10).
PB_INLINE uint16_t fixed3w_from_trits(const uint8_t *trits) {
    const unsigned number = 243 * base3_number(trits) + base3_number(trits + 5);
    return (uint16_t)((number * 65536 + 59048) / 59049);
}
