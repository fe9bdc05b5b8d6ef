// Multiply-shift on 16 bits: the high half of fraction x 3 is the next trit, the low half the rest.
// Exact as in fixed3, since 3^10 / 2^16 < 1.
#include "base3/block.h"
#include "loops/scalar_trits.h"

PB_INLINE void unpack_word(const uint8_t *restrict word, uint8_t *restrict trits) {
    uint16_t fraction;
    memcpy(&fraction, word, sizeof fraction);
    for (int k = 0; k < 10; k++) {
        trits[k] = (uint8_t)(fraction * 3 >> 16);
        fraction = (uint16_t)(fraction * 3);
    }
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_blocks(unpack_word, 2, in, out, n);
}
PB_EXPORT(unpack);
