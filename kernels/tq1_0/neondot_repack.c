// A repacked byte holds one column of five rows. All five trits then meet the same activation, so
// the identity 256 w(k) = 3 x(k) - x(k+1) holds for whole sums: with S(k) the dot product of x(k),
// row k is (3 S(k) - S(k+1)) / 256. Five rows cost six sdot instructions in place of ten.
//
// A tile is six such groups; the rows that are left stay as stored.
#include "fixed3/block.h"
#include "q8_K/block.h"
#include "tq1_0/neon_fractions.h"

enum { GROUP_ROWS = 5, TILE_ROWS = 32 };

typedef struct {
    uint16_t d[GROUP_ROWS], unused[2];
    uint8_t qs[256]; // x(0), already centred
} group_block;
_Static_assert(sizeof(group_block) == GROUP_ROWS * sizeof(block_tq1_0), "the size is unchanged");

PB_INLINE bool starts_group(int64_t row, int64_t rows) {
    return row + GROUP_ROWS <= rows && row % TILE_ROWS + GROUP_ROWS <= TILE_ROWS;
}

static void repack_block(const block_tq1_0 *x, int64_t row_blocks, group_block *group) {
    *group = (group_block){0};
    for (int row = 0; row < GROUP_ROWS; row++, x += row_blocks) {
        group->d[row] = x->d;
        for (unsigned m = 0; m < sizeof x->qs + sizeof x->qh; m++) {
            uint8_t fraction = ((const uint8_t *)x)[m];
            for (unsigned k = 0; k < TQ1_0_TRITS_IN_BYTE(m); k++) {
                uint8_t *number = &group->qs[TQ1_0_WEIGHT_OF_TRIT(m, k)];
                *number = (uint8_t)(3 * *number + next_trit(&fraction));
            }
        }
    }
    for (int j = 0; j < 256; j++)
        group->qs[j] = fixed3_from_number(group->qs[j]) ^ 0x80;
}

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    const int64_t blocks = n / 256;
    for (int64_t row = 0; row < rows;) {
        const block_tq1_0 *from = (const block_tq1_0 *)stored + row * blocks;
        void *to = (block_tq1_0 *)repacked + row * blocks;
        if (starts_group(row, rows)) {
            for (int64_t i = 0; i < blocks; i++)
                repack_block(from + i, blocks, (group_block *)to + i);
            row += GROUP_ROWS;
        } else {
            memcpy(to, from, (size_t)blocks * sizeof *from);
            row++;
        }
    }
}

PB_INLINE void group_dots(int64_t blocks, float *s, const group_block *x, const block_q8_K *y) {
    float32x4_t first_four = vdupq_n_f32(0);
    float fifth = 0;
    for (; blocks > 0; blocks--, x++, y++) {
        int32x4_t sums[GROUP_ROWS + 1] = {0};
        PB_UNROLL
        for (int j = 0; j < 256; j += 16) {
            const int8x16_t activations = vld1q_s8(y->qs + j);
            const uint8x16_t first = vld1q_u8(x->qs + j);
            uint8x16_t fractions = first;
            sums[0] = vdotq_s32(sums[0], as_signed(first), activations);
            PB_UNROLL
            for (int k = 1; k <= GROUP_ROWS; k++) {
                fractions = fractions_at(k, first, fractions);
                sums[k] = vdotq_s32(sums[k], as_signed(fractions), activations);
            }
            schedule_fence();
        }
        const int32x4_t pairs = vpaddq_s32(sums[4], sums[5]);
        const int32x4_t s0123 = sum_each(sums), s4545 = vpaddq_s32(pairs, pairs);
        first_four = vfmaq_f32(first_four, vcvtq_f32_s32(3 * s0123 - vextq_s32(s0123, s4545, 1)),
                               floats_from_halves(vld1_u16(x->d)) * y->d);
        fifth += (float)(3 * s4545[0] - s4545[1]) * (float_from_half(x->d[4]) * y->d);
    }
    vst1q_f32(s, first_four * (1.0f / 256));
    s[4] = fifth * (1.0f / 256);
}

// The rows that fill no group stay as stored, and go to this gemv.
pb_gemv_fn PB_SIBLING(gemv, lut);

static void gemv(int64_t n, int64_t rows, float *s, const void *repacked, const void *y) {
    const int64_t blocks = n / 256;
    for (int64_t row = 0; row < rows;) {
        const void *x = (const block_tq1_0 *)repacked + row * blocks;
        if (starts_group(row, rows)) {
            group_dots(blocks, s + row, x, y);
            row += GROUP_ROWS;
        } else {
            PB_SIBLING(gemv, lut)(n, 1, s + row, x, y);
            row++;
        }
    }
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = TILE_ROWS);
