// Bias moves a field to the bottom of a byte and subtracts half its range. Cast moves it to the top
// and reads the byte as signed, which is 2^(8-BITS) times the value; the scale undoes that exactly.
#include "common/scalar.h"
#include "intn/block.h"

PB_ALSO_BUILD_FOR(auto);

// Eight bits of column m, from bit `first` up. Rows that field k does not reach are left out.
PB_INLINE uint8_t window(const block_intn *block, int m, int k, int first) {
    uint8_t bits = 0;
    for (int row = k * BITS / 8; row <= (k * BITS + BITS - 1) / 8; row++) {
        const int shift = 8 * row - first;
        bits |= (uint8_t)(shift >= 0 ? block->qs[row][m] << shift : block->qs[row][m] >> -shift);
    }
    return bits;
}

PB_INLINE int8_t value(const block_intn *block, int m, int k) {
    if (CAST)
        return (int8_t)(window(block, m, k, k * BITS + BITS - 8) & 0xff << (8 - BITS));
    return (int8_t)((window(block, m, k, k * BITS) & ((1 << BITS) - 1)) - (1 << (BITS - 1)));
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_intn *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const float d = float_from_half(x[i].d) * (CAST ? 1.0f / (1 << (8 - BITS)) : 1);
        for (int m = 0; m < 32; m++) {
            PB_UNROLL
            for (int k = 0; k < 8; k++)
                y[32 * k + m] = (float)value(&x[i], m, k) * d;
        }
    }
}
PB_EXPORT(dequant);
