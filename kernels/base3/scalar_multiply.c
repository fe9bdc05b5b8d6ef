// Packs five trits with one multiply and one add.
#include "base3/block.h"
#include "loops/scalar_trits.h"

PB_INLINE void pack_byte(const uint8_t *restrict trits, uint8_t *restrict byte) {
    *byte = (uint8_t)base3_number(trits);
}

static void pack(const void *in, void *out, int64_t n) {
    pack_blocks(pack_byte, 1, in, out, n);
}
PB_EXPORT(pack);
