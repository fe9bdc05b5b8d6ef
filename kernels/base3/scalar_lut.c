// A 2 KiB table of every byte's five trits.
#include "base3/block.h"
#include "loops/scalar_trits.h"

static const uint8_t trits_of_byte[256][8] = {PB_TABLE_256(BASE3_TRITS)};

static void unpack(const void *in, void *out, int64_t n) {
    unpack_by_table(trits_of_byte, in, out, n);
}
PB_EXPORT(unpack);
