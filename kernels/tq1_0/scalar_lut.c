// A 2 KiB table holds every byte's five trits. The compiler fills it from fixed3's formula.
#include "fixed3/block.h"
#include "tq1_0/scalar_loops.h"

static const uint8_t trits_of_byte[256][8] = {PB_TABLE_256(FIXED3_TRITS)};

PB_INLINE const uint8_t *decode_byte(uint8_t byte, uint8_t *space) {
    (void)space;
    return trits_of_byte[byte];
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    dequant_by_bytes(decode_byte, blocks, y, n);
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return dot_by_bytes(decode_byte, n, x, y);
}
PB_EXPORT_DOT(row_dot);
