// scalar_shift.c on 16 columns at a time, one to a dword. Bias moves a field to the bottom and
// subtracts half its range. Cast moves it to the top, where it reads as 2^(32-BITS) times the
// value; the f32 scale undoes that exactly.
#include "common/avx512.h"
#include "intn/block.h"

// 32 bits of 16 columns, from bit `first` up. Rows that field k does not reach are left out.
PB_INLINE u32x16 window(const block_intn *block, int column, int k, int first) {
    u32x16 bits = {0};
    PB_UNROLL
    for (int row = 0; row < BITS; row++) {
        if (row < k * BITS / 8 || row > (k * BITS + BITS - 1) / 8)
            continue;
        const u32x16 bytes = (u32x16)spread_bytes(block->qs[row] + column, 0);
        const int shift = 8 * row - first;
        bits |= shift >= 0 ? bytes << shift : bytes >> -shift;
    }
    return bits;
}

// A field that reaches the end of its byte has only zeros beyond it, and needs no mask.
PB_INLINE u32x16 values(const block_intn *block, int column, int k) {
    const int start = k * BITS, end = start + BITS;
    if (CAST)
        return window(block, column, k, end - 32) & (start % 8 ? ~0U << (32 - BITS) : ~0U);
    return (window(block, column, k, start) & (end % 8 ? (1U << BITS) - 1 : ~0U)) -
           (1U << (BITS - 1));
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_intn *x = blocks; n > 0; n -= 256, x++, y += 256) {
        const __m512 d = repeat_half(x->d) * (CAST ? 0x1p-32f * (1 << BITS) : 1);
        __m512 weights[16];
        PB_UNROLL
        for (int v = 0; v < 16; v++)
            weights[v] = _mm512_cvtepi32_ps((__m512i)values(x, v % 2 * 16, v / 2)) * d;
        // Stores come last, or the compiler would load and spread each row again after every one.
        PB_UNROLL
        for (int v = 0; v < 16; v++)
            _mm512_storeu_ps(y + 16 * v, weights[v]);
    }
}
PB_EXPORT(dequant);
