// Multiply-shift, as in fixed3: the byte is a fraction, and each multiply by 3 carries one trit out
// of it. The packer rounded up by less than 1/256, and 3^5 / 256 < 1, so no trit is disturbed.
#include "fixed3/block.h"
#include "tq1_0/scalar_loops.h"

PB_INLINE const uint8_t *decode_byte(uint8_t fraction, uint8_t *trits) {
    for (int k = 0; k < 5; k++)
        trits[k] = next_trit(&fraction);
    return trits;
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    dequant_by_bytes(decode_byte, blocks, y, n);
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return dot_by_bytes(decode_byte, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
