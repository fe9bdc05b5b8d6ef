// Division and modulo, as anyone would write them. No divide runs: compilers turn division by a
// constant into a multiply and a shift. This is the baseline of the trit family.
#include "base3/block.h"
#include "loops/scalar_trits.h"

PB_ALSO_BUILD_FOR(auto);

PB_INLINE void unpack_byte(const uint8_t *restrict byte, uint8_t *restrict trits) {
    uint8_t number = *byte;
    for (int k = 4; k > 0; k--) {
        trits[k] = number % 3;
        number /= 3;
    }
    trits[0] = number;
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_blocks(unpack_byte, 1, in, out, n);
}
PB_EXPORT(unpack);
