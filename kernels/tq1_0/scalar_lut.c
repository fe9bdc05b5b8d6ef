// A 2 KiB table of every byte's five trits.
#include "fixed3/block.h"

static const uint8_t trits_of_byte[256][8] = {PB_TABLE_256(FIXED3_TRITS)};

PB_INLINE const uint8_t *decode_byte(uint8_t byte, const uint8_t *unused) {
    (void)unused;
    return trits_of_byte[byte];
}

#include "tq1_0/scalar_loops.h"
