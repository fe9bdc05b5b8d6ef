// Multiply-shift: the byte is a fraction, and each multiply by 3 carries one trit out of it. The
// packer rounded up by less than 1/256, and 3^5 / 256 < 1, so the excess never reaches a trit.
#include "fixed3/block.h"
#include "loops/scalar_trits.h"

PB_ALSO_BUILD_FOR(auto);

PB_INLINE void unpack_byte(const uint8_t *restrict byte, uint8_t *restrict trits) {
    uint8_t fraction = *byte;
    for (int k = 0; k < 5; k++)
        trits[k] = next_trit(&fraction);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_blocks(unpack_byte, 1, in, out, n);
}
PB_EXPORT(unpack);
