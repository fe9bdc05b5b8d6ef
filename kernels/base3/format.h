// The reference's view of trits as the digits of a number, first trit most significant.
#pragma once

#include <stdint.h>

static inline unsigned number_from_trits(const int8_t *trits, int count) {
    unsigned number = 0;
    for (int k = 0; k < count; k++)
        number = 3 * number + (unsigned)trits[k];
    return number;
}

static inline void trits_from_number(unsigned number, int8_t *trits, int count) {
    for (int k = count - 1; k >= 0; k--, number /= 3)
        trits[k] = (int8_t)(number % 3);
}
