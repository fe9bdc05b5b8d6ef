// The repack stores each weight in two's complement at the top of a byte, where one mask leaves 4
// times its value and there is no bias. Every fourth weight fills the bits left over, and takes
// three shifts. So 64 weights cost six instructions before their multiplies, and the 4 is divided
// out in f32, exactly. Each row has a lane, so one integer multiply scales a sub-block of four
// rows.
#include "loops/neondot_sub_blocks.h"
#include "q6_K/block.h"

PB_ALSO_BUILD_FOR(neoni8mm);

typedef struct {
    uint8_t codes[16][3][16]; // the four places of each sub-block
    int8_t scales[4][16];
    uint16_t d[4];
} q6_K_quad;
_Static_assert(sizeof(q6_K_quad) == 4 * sizeof(block_q6_K), "the size is unchanged");

PB_INLINE void repack_row(const void *block, int row, void *quad) {
    const block_q6_K *x = block;
    q6_K_quad *to = quad;
    to->d[row] = x->d;
    for (int group = 0; group < 4; group++)
        memcpy(&to->scales[group][4 * row], &x->scales[4 * group], 4);
    for (int j = 0; j < 256; j++) {
        const int nibble = x->ql[j / 128 * 64 + j % 64] >> j % 128 / 64 * 4 & 15;
        const int pair = x->qh[j / 128 * 32 + j % 32] >> j % 128 / 32 * 2 & 3;
        put_six_bits(to->codes[j / 16], place_of_weight(row, j % 16), byte_of_weight(row, j),
                     (16 * pair + nibble) ^ 32);
    }
}

PB_INLINE int8x16x4_t weights(const void *quad, int run) {
    const uint8_t(*packed)[16] = ((const q6_K_quad *)quad)->codes[run];
    return (int8x16x4_t){
        {as_signed(raised_six_bits(packed, 0) & 0xfc), as_signed(raised_six_bits(packed, 1) & 0xfc),
         as_signed(raised_six_bits(packed, 2) & 0xfc), as_signed(raised_six_bits(packed, 3))}};
}

PB_INLINE int8x16_t sub_block_scales(const void *quad, int group) {
    return vld1q_s8(((const q6_K_quad *)quad)->scales[group]);
}

PB_INLINE float32x4_t scales(const void *quad) {
    return floats_from_halves(vld1_u16(((const q6_K_quad *)quad)->d)) * 0.25f;
}

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_q6_K_gemv_neondot_insert;

static const neondot_sub_block_steps steps = {
    .block_bytes = sizeof(block_q6_K),
    .sub_block_weights = 16,
    .repack_row = repack_row,
    .weights = weights,
    .sub_block_scales = sub_block_scales,
    .scales = scales,
    .stored_gemv = pb_q6_K_gemv_neondot_insert,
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
