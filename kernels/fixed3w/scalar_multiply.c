// Joins two five-trit numbers, and scales the result by 2^16 / 3^10, rounding up.
#include "base3/bytewise.h"

PB_INLINE void pack_word(const uint8_t *restrict trits, uint8_t *restrict word) {
    const unsigned number = 243 * base3_number(trits) + base3_number(trits + 5);
    const uint16_t fraction = (uint16_t)((number * 65536 + 59048) / 59049);
    memcpy(word, &fraction, sizeof fraction);
}

static void pack(const void *in, void *out, int64_t n) {
    pack_blocks(pack_word, 2, in, out, n);
}
PB_EXPORT(pack);
