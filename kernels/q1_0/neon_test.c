// Each byte is copied to eight lanes, and each lane tests its own bit. The test gives -1 or 0, and
// setting its lowest bit makes that -1 or +1: the weight, negated.
#include "loops/neon_q8_0_rows.h"
#include "q1_0/block.h"

PB_ALSO_BUILD_FOR(neondot);

#define BYTE_OF_WEIGHT(i) ((i) / 8)
#define BIT_OF_WEIGHT(i) (1 << (i) % 8)

PB_INLINE int8x16_t negated_weights(uint8x16_t bytes, int first) {
    static const uint8_t byte_of_weight[128] = {PB_TABLE_128(BYTE_OF_WEIGHT, 0)};
    const uint8x16_t bit_of_weight = {PB_TABLE_16(BIT_OF_WEIGHT, 0)};
    const uint8x16_t copies = vqtbl1q_u8(bytes, vld1q_u8(byte_of_weight + first));
    return as_signed(opaque(vtstq_u8(copies, opaque(bit_of_weight))) | 1);
}

PB_INLINE int32x4_t add_part(int32x4_t sums, const void *block, int part, const block_q8_0 *y) {
    const block_q1_0 *x = block;
    const uint8x16_t bytes = vld1q_u8(x->qs);
    const int8x16x2_t weights = {
        {negated_weights(bytes, 32 * part), negated_weights(bytes, 32 * part + 16)}};
    return add_dot_32(sums, weights, load_32(y->qs), 1);
}

static const neon_q8_0_steps steps = {
    .block_bytes = sizeof(block_q1_0), .parts = 4, .sum_factor = -1, .add_part = add_part};

PB_EXPORT_DOT_STATEMENT(*s = neon_q8_0_dot(&steps, n, x, y));

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neon_q8_0_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);

// A dequant has no use for sdot.
#ifdef PB_ISA_neon
// Each bit shifts to the top of a word and becomes the sign of d.
static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    const block_q1_0 *x = blocks;
    for (int64_t i = 0; i < n / 128; i++) {
        const float32x4_t d = vdupq_n_f32(float_from_half(x[i].d));
        for (int m = 0; m < 16; m += 4) {
            uint32_t word;
            memcpy(&word, x[i].qs + m, sizeof word);
            const uint32x4_t signs = vdupq_n_u32(x[i].d & 0x8000 ? word : ~word);
            PB_UNROLL
            for (int k = 0; k < 32; k += 4, y += 4) {
                const uint32x4_t moved = vshlq_u32(signs, (int32x4_t){31, 30, 29, 28} - k);
                vst1q_f32(y, vbslq_f32(vdupq_n_u32(1U << 31), (float32x4_t)moved, d));
            }
        }
    }
}
PB_EXPORT(dequant);
#endif
