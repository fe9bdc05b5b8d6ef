// The dot and gemv loops of every format, on rows as stored. A part is as much of a weight block as
// one activation block covers. The including file defines
//   weight_block, activation_block   the two types
//   PARTS                            parts in a weight block
//   add_part(sums, x, part, y)       adds SUM_FACTOR times a part's dot product, in any lanes
//
// Scaling a part costs about as much as multiplying it, so parts are scaled four at a time, one in
// each lane: four neighbours in a dot, and the same part of four rows in a gemv.
#pragma once

#include "common/neon.h"

enum {
    PART_WEIGHTS = sizeof((activation_block *)0)->qs,
    BLOCK_WEIGHTS = PARTS * PART_WEIGHTS,
};

#define SCALE_OF(block)                                                                            \
    _Generic((block).d, float : (block).d, default : float_from_half((uint16_t)(block).d))

// The fp16 scales of four parts, `shared` in each block. They are gathered in a general register,
// which leaves the vector pipes to the weights.
PB_INLINE float32x4_t four_scales(const void *first, size_t stride, size_t shared) {
    uint64_t halves = 0;
    PB_UNROLL
    for (size_t i = 0; i < 4; i++) {
        uint16_t half;
        memcpy(&half, (const char *)first + i / shared * stride, sizeof half);
        halves |= (uint64_t)half << 16 * i;
    }
    __asm__("" : "+r"(halves)); // or clang gathers them in the vector after all
    return floats_from_halves(vcreate_u16(halves));
}

// Four accumulators that are never cleared: one subtraction finds what all four have gained, and is
// exact even after they wrap.
typedef struct {
    int32x4_t sums[4];
    uint32x4_t taken;
} running_sums;

PB_INLINE float32x4_t take_gains(running_sums *running) {
    const uint32x4_t before = running->taken;
    running->taken = (uint32x4_t)sum_each(running->sums);
    return vcvtq_f32_s32((int32x4_t)(running->taken - before));
}

PB_INLINE float row_dot(int64_t n, const weight_block *x, const activation_block *y) {
    size_t blocks = (size_t)n / BLOCK_WEIGHTS;
    float32x4_t total = vdupq_n_f32(0);
    running_sums running = {0};
    for (; PART_WEIGHTS == 32 && blocks >= 4 / PARTS; blocks -= 4 / PARTS, x += 4 / PARTS, y += 4) {
        PB_UNROLL
        for (int i = 0; i < 4; i++)
            running.sums[i] = add_part(running.sums[i], x + i / PARTS, i % PARTS, y + i);
        const float32x4_t scales =
            four_scales(&x->d, sizeof *x, PARTS) * four_scales(&y->d, sizeof *y, 1);
        total = vfmaq_f32(total, take_gains(&running), scales);
    }
    for (; blocks; blocks--, x++) {
        PB_UNROLL
        for (int part = 0; part < PARTS; part++, y++)
            total = vfmaq_n_f32(total, vcvtq_f32_s32(add_part(vdupq_n_s32(0), x, part, y)),
                                SCALE_OF(*x) * SCALE_OF(*y));
    }
    return vaddvq_f32(total) * (1.0f / (float)SUM_FACTOR);
}

// Once add_part is inlined, the four rows share whatever it does to the activations alone.
PB_INLINE float32x4_t four_row_dots(size_t blocks, const weight_block *x,
                                    const activation_block *y) {
    float32x4_t totals = vdupq_n_f32(0);
    running_sums running = {0};
    for (const weight_block *end = x + blocks; x != end; x++) {
        const float32x4_t scales = four_scales(&x->d, blocks * sizeof *x, 1);
        PB_UNROLL
        for (int part = 0; part < PARTS; part++, y++) {
            PB_UNROLL
            for (size_t row = 0; row < 4; row++)
                running.sums[row] = add_part(running.sums[row], x + row * blocks, part, y);
            totals = vfmaq_f32(totals, take_gains(&running), scales * SCALE_OF(*y));
        }
    }
    return totals * (1.0f / (float)SUM_FACTOR);
}

PB_INLINE void rows_as_stored(int64_t n, int64_t rows, float *s, const weight_block *x,
                              const activation_block *y) {
    const size_t blocks = (size_t)n / BLOCK_WEIGHTS;
    // Four rows of the 256-weight formats would not fit the registers.
    for (; PART_WEIGHTS == 32 && rows >= 4; rows -= 4, s += 4, x += 4 * blocks)
        vst1q_f32(s, four_row_dots(blocks, x, y));
    for (; rows > 0; rows--, x += blocks)
        *s++ = row_dot(n, x, y);
}

#define EXPORT_DOT_AND_GEMV()                                                                      \
    PB_EXPORT_GEMV(rows_as_stored);                                                                \
    PB_EXPORT_DOT(row_dot)
