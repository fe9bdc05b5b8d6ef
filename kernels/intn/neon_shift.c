// Bias moves a field to the bottom of a byte and subtracts half its range. Cast moves it to the top
// and reads the byte as signed, which is 2^(8-BITS) times the value; the scale undoes that exactly.
// A vector is 16 columns, and every shift is a constant once the loops are unrolled.
#include "common/neon.h"
#include "intn/block.h"

// Eight bits of each column, from bit `first` up. Rows that field k does not reach are left out.
PB_INLINE uint8x16_t window(const uint8x16_t rows[BITS], int k, int first) {
    uint8x16_t bits = vdupq_n_u8(0);
    PB_UNROLL
    for (int row = 0; row < BITS; row++) {
        const int shift = 8 * row - first;
        if (row >= k * BITS / 8 && row <= (k * BITS + BITS - 1) / 8)
            bits |= shift >= 0 ? rows[row] << shift : rows[row] >> -shift;
    }
    return bits;
}

PB_INLINE int8x16_t values(const uint8x16_t rows[BITS], int k) {
    if (CAST)
        return as_signed(window(rows, k, k * BITS + BITS - 8) & (uint8_t)(0xff << (8 - BITS)));
    return as_signed(window(rows, k, k * BITS) & ((1 << BITS) - 1)) - (1 << (BITS - 1));
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_intn *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const float d = float_from_half(x[i].d) * (CAST ? 1.0f / (1 << (8 - BITS)) : 1);
        for (int m = 0; m < 32; m += 16) {
            uint8x16_t rows[BITS];
            PB_UNROLL
            for (int row = 0; row < BITS; row++)
                rows[row] = vld1q_u8(x[i].qs[row] + m);
            PB_UNROLL
            for (int k = 0; k < 8; k++)
                store_scaled(y + 32 * k + m, values(rows, k), d);
        }
    }
}
PB_EXPORT(dequant);
