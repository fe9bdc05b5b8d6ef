// Joins two five-trit numbers, and scales the result by 2^16 / 3^10, rounding up.
#include "fixed3w/block.h"
#include "loops/scalar_trits.h"

PB_INLINE void pack_word(const uint8_t *restrict trits, uint8_t *restrict word) {
    const uint16_t fraction = fixed3w_from_trits(trits);
    memcpy(word, &fraction, sizeof fraction);
}

static void pack(const void *in, void *out, int64_t n) {
    pack_blocks(pack_word, 2, in, out, n);
}
PB_EXPORT(pack);
