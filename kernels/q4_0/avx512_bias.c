// Bias-subtract. Dequant masks or shifts a nibble down and subtracts 8. Dot never subtracts from a
// weight: vpdpbusd wants one unsigned operand, so the nibbles go in as they are, and 8 times the
// activations' sum comes off the integer result.
#include "common/avx512_lanes.h"
#include "q4_0/avx512_steps.h"

PB_INLINE void dequant_block(const uint8_t *qs, __m512 scale, float *y) {
    const u32x16 bytes = (u32x16)spread_bytes(qs, 0);
    store_scaled(y, (__m512i)((bytes & 15) - BIAS), scale);
    store_scaled(y + 16, (__m512i)((bytes >> 4) - BIAS), scale);
}

static void dequant(const void *x, float *y, int64_t n) {
    dequant_blocks(dequant_block, 1, x, y, n);
}
PB_EXPORT(dequant);

EXPORT_DOT_AND_GEMV();
