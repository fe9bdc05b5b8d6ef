// A byte is the base-3 number of five trits, the first of them most significant.
#pragma once

#include "common/export.h"

#include <string.h>

#define BASE3_TRIT(number, k)                                                                      \
    ((number) / ((k) == 0 ? 81 : (k) == 1 ? 27 : (k) == 2 ? 9 : (k) == 3 ? 3 : 1) % 3)
#define BASE3_TRITS(number)                                                                        \
    {                                                                                              \
        BASE3_TRIT(number, 0), BASE3_TRIT(number, 1), BASE3_TRIT(number, 2),                       \
            BASE3_TRIT(number, 3), BASE3_TRIT(number, 4)                                           \
    }

// One multiply weighs four trits and sums them into the top byte; no partial sum reaches 256.
PB_INLINE unsigned base3_number(const uint8_t *trits) {
    uint32_t first_four;
    memcpy(&first_four, trits, sizeof first_four);
    return (first_four * (81U << 24 | 27 << 16 | 9 << 8 | 3) >> 24) + trits[4];
}

// Five 2-bit fields do not fit a byte, so kernels that look trits up keep trit 0 apart, in a byte
// of its own, and put the last four in another. This is the bit at which trit k starts in its byte.
#define BASE3_FIELD_SHIFT(k) ((k) ? 2 * (k)-2 : 0)
#define BASE3_FIELD(number, k) (BASE3_TRIT(number, k) << BASE3_FIELD_SHIFT(k))
#define BASE3_LAST_FOUR(number)                                                                    \
    (BASE3_FIELD(number, 1) | BASE3_FIELD(number, 2) | BASE3_FIELD(number, 3) |                    \
     BASE3_FIELD(number, 4))
