// Packs as base3 does, then scales the number by 256/243 with one more multiply.
#include "fixed3/block.h"
#include "loops/scalar_trits.h"

PB_INLINE void pack_byte(const uint8_t *restrict trits, uint8_t *restrict byte) {
    *byte = fixed3_from_number(base3_number(trits));
}

static void pack(const void *in, void *out, int64_t n) {
    pack_blocks(pack_byte, 1, in, out, n);
}
PB_EXPORT(pack);
