// Each row has a lane, so 16 weights cost one mask or shift before their multiplies, and one
// integer multiply scales a sub-block of four rows. The repack sorts the 6-bit scales and minimums
// into vectors. The minimums meet the sums of the activations as if they were eight more weights.
#include "loops/neondot_sub_blocks.h"
#include "q4_K/block.h"

PB_ALSO_BUILD_FOR(neoni8mm);

typedef struct {
    uint16_t d[4], dmin[4];
    uint8_t six_bits[3][16]; // two vectors of scales, then two of minimums
    uint8_t qs[32][16];      // vector v has place 2 v in its low nibbles, and the next in its high
} q4_K_quad;
_Static_assert(sizeof(q4_K_quad) == 4 * sizeof(block_q4_K), "the size is unchanged");

PB_INLINE void repack_row(const void *block, int row, void *quad) {
    const block_q4_K *x = block;
    q4_K_quad *to = quad;
    to->d[row] = x->d;
    to->dmin[row] = x->dmin;
    for (int s = 0; s < 8; s++) {
        put_six_bits(to->six_bits, s / 4, 4 * row + s % 4, (uint8_t)(q4_K_scales(x) >> 8 * s));
        put_six_bits(to->six_bits, 2 + place_of_weight(row, s), byte_of_weight(row, s),
                     (uint8_t)(q4_K_minimums(x) >> 8 * s));
    }
    for (int j = 0; j < 256; j++) {
        const int nibble = x->qs[j / 64 * 32 + j % 32] >> j / 32 % 2 * 4 & 15;
        const int place = place_of_weight(row, j);
        to->qs[place / 2][byte_of_weight(row, j)] |= (uint8_t)(nibble << place % 2 * 4);
    }
}

PB_INLINE int8x16x4_t weights(const void *quad, int run) {
    const q4_K_quad *x = quad;
    const uint8x16_t first = vld1q_u8(x->qs[2 * run]), last = vld1q_u8(x->qs[2 * run + 1]);
    return (int8x16x4_t){{as_signed(first & 0x0f), as_signed(first >> 4), as_signed(last & 0x0f),
                          as_signed(last >> 4)}};
}

PB_INLINE int8x16_t six_bits(const void *quad, int vector) {
    return as_signed(raised_six_bits(((const q4_K_quad *)quad)->six_bits, vector) >> 2);
}

PB_INLINE int8x16x2_t minimums(const void *quad) {
    return (int8x16x2_t){{six_bits(quad, 2), six_bits(quad, 3)}};
}

PB_INLINE float32x4_t scales(const void *quad) {
    return floats_from_halves(vld1_u16(((const q4_K_quad *)quad)->d));
}

PB_INLINE float32x4_t minimum_scales(const void *quad) {
    return floats_from_halves(vld1_u16(((const q4_K_quad *)quad)->dmin));
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_q4_K_gemv_neondot_shift;

static const neondot_sub_block_steps steps = {
    .block_bytes = sizeof(block_q4_K),
    .sub_block_weights = 32,
    .repack_row = repack_row,
    .weights = weights,
    .sub_block_scales = six_bits,
    .scales = scales,
    .minimums = minimums,
    .minimum_scales = minimum_scales,
    .stored_gemv = pb_q4_K_gemv_neondot_shift,
};

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    neondot_sub_block_repack(&steps, n, rows, stored, repacked);
}
PB_EXPORT_REPACK();

// One column would leave half of each smmla idle.
#ifdef PB_ISA_neondot
static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    neondot_sub_block_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED(gemv, .tile_rows = NEONDOT_TILE_ROWS);
#endif

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    neondot_sub_block_matmul(&steps, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = NEONDOT_TILE_ROWS);
