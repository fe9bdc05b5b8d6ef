// dot and gemv on rows as stored, for the formats whose activations are q8_0. A part is as much of
// a weight block as one activation block covers: 32 weights.
//
// Scaling a part costs about as much as multiplying it, so parts are scaled four at a time, one in
// each lane: four neighbours in a dot, and the same part of four rows in a gemv.
#pragma once

#include "common/neon.h"
#include "q8_0/block.h"

typedef struct {
    size_t block_bytes; // of a weight block, which starts with its fp16 scale
    size_t parts;       // in a weight block: 1, 2 or 4
    int sum_factor;     // a power of two or its negative, which the loop divides out exactly
    // Adds sum_factor times the dot product of y and a part of the block, in any lanes.
    int32x4_t (*add_part)(int32x4_t sums, const void *block, int part, const block_q8_0 *y);
    // Or NULL. The block starts with a byte instead, and this has the upper half of its f32 scale.
    const uint16_t *scale_table;
} neon_q8_0_steps;

PB_INLINE float neon_q8_0_scale(const neon_q8_0_steps *steps, const char *block) {
    return steps->scale_table ? float_from_bits((uint32_t)steps->scale_table[(uint8_t)*block] << 16)
                              : leading_scale(block);
}

// The scales of four parts, `shared` in each block. They are gathered in a general register,
// which leaves the vector pipes to the weights.
PB_INLINE float32x4_t four_scales(const uint16_t *table, const void *first, size_t stride,
                                  size_t shared) {
    uint64_t halves = 0;
    PB_UNROLL
    for (size_t i = 0; i < 4; i++) {
        const uint8_t *block = (const uint8_t *)first + i / shared * stride;
        uint16_t half;
        memcpy(&half, table ? (const void *)&table[*block] : block, sizeof half);
        halves |= (uint64_t)half << 16 * i;
    }
    __asm__("" : "+r"(halves)); // or clang gathers them in the vector after all
    return table ? (float32x4_t)vshll_n_u16(vcreate_u16(halves), 16)
                 : floats_from_halves(vcreate_u16(halves));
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

PB_INLINE float neon_q8_0_dot(const neon_q8_0_steps *steps, int64_t n, const char *x,
                              const block_q8_0 *y) {
    const size_t bytes = steps->block_bytes, parts = steps->parts, at_once = 4 / parts;
    size_t blocks = (size_t)n / (32 * parts);
    float32x4_t total = vdupq_n_f32(0);
    running_sums running = {0};
    for (; blocks >= at_once; blocks -= at_once, x += at_once * bytes, y += 4) {
        PB_UNROLL
        for (size_t i = 0; i < 4; i++)
            running.sums[i] =
                steps->add_part(running.sums[i], x + i / parts * bytes, (int)(i % parts), y + i);
        const float32x4_t scales = four_scales(steps->scale_table, x, bytes, parts) *
                                   four_scales(NULL, &y->d, sizeof *y, 1);
        total = vfmaq_f32(total, take_gains(&running), scales);
    }
    for (; blocks; blocks--, x += bytes) {
        PB_UNROLL
        for (int part = 0; part < 4; part++) {
            if (part < (int)parts) {
                const int32x4_t sums = steps->add_part(vdupq_n_s32(0), x, part, y);
                total = vfmaq_n_f32(total, vcvtq_f32_s32(sums),
                                    neon_q8_0_scale(steps, x) * float_from_half(y->d));
                y++;
            }
        }
    }
    return vaddvq_f32(total) * (1.0f / (float)steps->sum_factor);
}

// Once add_part is inlined, the four rows share whatever it does to the activations alone.
PB_INLINE float32x4_t four_row_dots(const neon_q8_0_steps *steps, size_t row_bytes, const char *x,
                                    const block_q8_0 *y) {
    float32x4_t totals = vdupq_n_f32(0);
    running_sums running = {0};
    for (const char *end = x + row_bytes; x != end; x += steps->block_bytes) {
        const float32x4_t scales = four_scales(steps->scale_table, x, row_bytes, 1);
        PB_UNROLL
        for (int part = 0; part < 4; part++) {
            if (part < (int)steps->parts) {
                PB_UNROLL
                for (size_t row = 0; row < 4; row++)
                    running.sums[row] =
                        steps->add_part(running.sums[row], x + row * row_bytes, part, y);
                totals = vfmaq_f32(totals, take_gains(&running), scales * float_from_half(y->d));
                y++;
            }
        }
    }
    return totals * (1.0f / (float)steps->sum_factor);
}

PB_INLINE void neon_q8_0_gemv(const neon_q8_0_steps *steps, int64_t n, int64_t rows, float *s,
                              const char *x, const block_q8_0 *y) {
    const size_t row_bytes = (size_t)n / (32 * steps->parts) * steps->block_bytes;
    for (; rows >= 4; rows -= 4, s += 4, x += 4 * row_bytes)
        vst1q_f32(s, four_row_dots(steps, row_bytes, x, y));
    for (; rows > 0; rows--, x += row_bytes)
        *s++ = neon_q8_0_dot(steps, n, x, y);
}
