// A centred fraction wraps when tripled exactly if it lies outside -42..42, so two comparisons give
// the weight. They run on any pipe, which leaves the multiplier to the products.
#include "tq1_0/neon_steps.h"

enum { PARTS = 1, SUM_FACTOR = 1 };

PB_INLINE int8x16_t weights_of(uint8x16_t fractions) {
    const uint8x16_t below = vcltq_s8(as_signed(fractions), vdupq_n_s8(-42));
    const uint8x16_t above = vcgtq_s8(as_signed(fractions), vdupq_n_s8(42));
    return as_signed(opaque(below) - opaque(above));
}

PB_INLINE int32x4_t part_dot(const block_tq1_0 *x, int part, const block_q8_K *y) {
    (void)part;
    int16x8_t sums = products(weights_of(last_fractions(x)), vld1q_s8(y->qs + 240));
    PB_UNROLL
    for (int m = 0; m < 48; m += 16) {
        uint8x16_t fractions = first_fractions(x, m);
        PB_UNROLL
        for (int k = 0; k < 5; k++, fractions = tripled(fractions))
            sums = add_products(sums, weights_of(fractions), vld1q_s8(y->qs + weight_index(m, k)));
    }
    return vpaddlq_s16(sums);
}

#include "common/neon_rows.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);

// Where the weight's float starts in the palette: 0, 4 or 8.
PB_INLINE uint8x16_t palette_offsets(uint8x16_t fractions) {
    return (uint8x16_t)(weights_of(fractions) + 1) << 2;
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_tq1_0 *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const uint8x16_t palette = ternary_palette(x[i].d);
        PB_UNROLL
        for (int m = 0; m < 48; m += 16) {
            uint8x16_t fractions = first_fractions(&x[i], m);
            PB_UNROLL
            for (int k = 0; k < 5; k++, fractions = tripled(fractions))
                store_from_palette(y + weight_index(m, k), palette_offsets(fractions), palette);
        }
        store_from_palette(y + 240, palette_offsets(last_fractions(&x[i])), palette);
    }
}
PB_EXPORT(dequant);
