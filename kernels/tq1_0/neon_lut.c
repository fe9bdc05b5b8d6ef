// Multiply-shift, several trits at a time: times 27, three trits carry out of a byte, and times 9
// the other two carry out of what is left. Both carries are small enough to index registers, so
// twelve instructions decode 80 weights, with their bias removed.
#include "base3/block.h"
#include "loops/neon_q8_K_rows.h"
#include "tq1_0/neon_fractions.h"

PB_ALSO_BUILD_FOR(neondot);

#define NINES_WEIGHT(carry) (BASE3_TRIT(carry, 2) - 1)
#define THREES_WEIGHT(carry) (BASE3_TRIT(carry, 3) - 1)
#define ONES_WEIGHT(carry) (BASE3_TRIT(carry, 4) - 1)

// weights[k] is trit k, minus 1, of the 16 bytes from qs[m].
PB_INLINE void decode_16(const block_tq1_0 *x, int m, int8x16_t weights[5]) {
    static const int8_t nines[32] = {PB_TABLE_32(NINES_WEIGHT, 0)};
    static const int8_t threes[32] = {PB_TABLE_32(THREES_WEIGHT, 0)};
    static const int8_t ones[32] = {PB_TABLE_32(ONES_WEIGHT, 0)};
    uint8x16_t fractions = vld1q_u8(x->qs + m);
    const uint8x16_t head = carry_out(&fractions, 27), tail = carry_out(&fractions, 9);
    weights[0] = vqtbl2q_s8(vld1q_s8_x2(nines), head);
    weights[1] = vqtbl2q_s8(vld1q_s8_x2(threes), head);
    weights[2] = vqtbl2q_s8(vld1q_s8_x2(ones), head);
    weights[3] = vqtbl1q_s8(vld1q_s8(threes), tail);
    weights[4] = vqtbl1q_s8(vld1q_s8(ones), tail);
}

// Weights 240 to 255. A centred fraction wraps when tripled exactly if it lies outside -42..42.
PB_INLINE int8x16_t decode_qh(const block_tq1_0 *x) {
    const int8x16_t fractions = as_signed(last_fractions(x));
    return as_signed(opaque(vcltq_s8(fractions, vdupq_n_s8(-42))) -
                     opaque(vcgtq_s8(fractions, vdupq_n_s8(42))));
}

PB_INLINE int32x4_t block_dot(const void *block, const block_q8_K *y) {
    const block_tq1_0 *x = block;
    small_sums chains[2] = {0};
    chains[1] = add_products(chains[1], decode_qh(x), vld1q_s8(y->qs + 240));
    PB_UNROLL
    for (int m = 0; m < 48; m += 16) {
        int8x16_t weights[5];
        decode_16(x, m, weights);
        PB_UNROLL
        for (int k = 0; k < 5; k++) {
            small_sums *chain = &chains[(m / 16 + k) % 2];
            *chain = add_products(*chain, weights[k], vld1q_s8(y->qs + TQ1_0_WEIGHT_OF_TRIT(m, k)));
        }
    }
    return widened(chains[0] + chains[1]);
}

static const neon_q8_K_steps steps = {
    .block_bytes = sizeof(block_tq1_0), .sum_factor = 1, .block_dot = block_dot};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return neon_q8_K_dot(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
// Arithmetic sets the pace, so rows have little to share.
PB_EXPORT_GEMV_BY_ROWS(row_dot);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
// A weight picks its float from the block's palette.
PB_INLINE void store_weights(float *y, int8x16_t weights, uint8x16_t palette) {
    store_from_palette(y, (uint8x16_t)(weights + 1) << 2, palette);
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_tq1_0 *x = blocks;
    for (int64_t i = 0; i < n / 256; i++, y += 256) {
        const uint8x16_t palette = ternary_palette(x[i].d);
        PB_UNROLL
        for (int m = 0; m < 48; m += 16) {
            int8x16_t weights[5];
            decode_16(&x[i], m, weights);
            PB_UNROLL
            for (int k = 0; k < 5; k++)
                store_weights(y + TQ1_0_WEIGHT_OF_TRIT(m, k), weights[k], palette);
        }
        store_weights(y + 240, decode_qh(&x[i]), palette);
    }
}
PB_EXPORT(dequant);
#endif
