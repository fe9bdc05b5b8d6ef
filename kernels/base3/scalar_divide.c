// Division and modulo with the CPU's divide instruction: the divisor is hidden from the compiler.
// This is the cost that people have in mind when they call division slow.
#include "base3/block.h"
#include "loops/scalar_trits.h"

PB_INLINE void unpack_byte(const uint8_t *restrict byte, uint8_t *restrict trits) {
    uint32_t three = 3, number = *byte;
    __asm__("" : "+r"(three));
    for (int k = 4; k > 0; k--) {
        trits[k] = (uint8_t)(number % three);
        number /= three;
    }
    trits[0] = (uint8_t)number;
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_blocks(unpack_byte, 1, in, out, n);
}
PB_EXPORT(unpack);
