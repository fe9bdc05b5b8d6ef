// The scalar matmul, on rows as stored. A block of weights is decoded once into bytes, and each
// byte then meets all the columns of a strip, whose sums stay in registers.
#pragma once

#include "common/scalar.h"
#include "loops/panels.h"

// A part is as much of a weight block as one activation block covers.
typedef struct {
    int block_weights, block_bytes;
    const ActivationLayout *activations;
    pb_quantize_fn *quantize; // one of the two below
    // Writes a block's integers in order, and returns the scale that makes them its weights.
    float (*decode)(const void *block, int8_t *restrict values);
    pb_gemv_fn *gemv; // takes a single column
} ScalarMatmulSteps;

pb_quantize_fn pb_q8_0_quantize_scalar_round;
pb_quantize_fn pb_q8_K_quantize_scalar_round;

// A block in a strip.
typedef struct {
    float scale;
    int8_t values[];
} ScalarStagedBlock;

PB_INLINE int scalar_staged_bytes(const ScalarMatmulSteps *steps) {
    return (int)sizeof(ScalarStagedBlock) + steps->activations->weights;
}

PB_INLINE void stage_scalar_block(const void *context, char *staged, const void *block) {
    const ScalarMatmulSteps *steps = context;
    ScalarStagedBlock *to = (void *)staged;
    to->scale = steps->activations->scale_of(block);
    memcpy(to->values, (const char *)block + steps->activations->value_offset,
           (size_t)steps->activations->weights);
}

// Adds the products of one decoded part with a block of each column, from y on.
PB_INLINE void add_scalar_part(const ScalarMatmulSteps *steps, int width,
                               float totals[WIDEST_STRIP], const int8_t *values, float scale,
                               const char *y) {
    int sums[WIDEST_STRIP] = {0};
#pragma GCC unroll 2
    for (int j = 0; j < steps->activations->weights; j++) {
        PB_UNROLL
        for (int c = 0; c < WIDEST_STRIP; c++) {
            if (c >= width)
                continue;
            const ScalarStagedBlock *column = (const void *)(y + c * scalar_staged_bytes(steps));
            sums[c] += values[j] * column->values[j];
        }
    }
    PB_UNROLL
    for (int c = 0; c < WIDEST_STRIP; c++) {
        if (c >= width)
            continue;
        const ScalarStagedBlock *column = (const void *)(y + c * scalar_staged_bytes(steps));
        totals[c] += (float)sums[c] * (scale * column->scale);
    }
}

PB_INLINE void multiply_scalar_strip(const void *context, int width, int64_t blocks, float *s,
                                     int64_t stride, const char *x, const char *y) {
    const ScalarMatmulSteps *steps = context;
    float totals[WIDEST_STRIP] = {0};
    for (; blocks > 0; blocks--, x += steps->block_bytes) {
        int8_t values[PB_MAX_BLOCK_WEIGHTS];
        const float scale = steps->decode(x, values);
#pragma GCC unroll 1
        for (int j = 0; j < steps->block_weights; j += steps->activations->weights) {
            add_scalar_part(steps, width, totals, values + j, scale, y);
            y += width * scalar_staged_bytes(steps);
        }
    }
    PB_UNROLL
    for (int c = 0; c < WIDEST_STRIP; c++)
        if (c < width)
            s[c * stride] += totals[c];
}

PB_INLINE void scalar_matmul(const ScalarMatmulSteps *steps, int64_t n, int64_t rows,
                             int64_t columns, float *s, int64_t stride, const void *x,
                             const float *y, void *scratch) {
    const PanelSteps panels = {.context = steps,
                               .block_weights = steps->block_weights,
                               .block_bytes = steps->block_bytes,
                               .tile_rows = 1,
                               .activation_weights = steps->activations->weights,
                               .activation_bytes = steps->activations->bytes,
                               .staged_bytes = scalar_staged_bytes(steps),
                               .quantize = steps->quantize,
                               .gemv = steps->gemv,
                               .stored_gemv = steps->gemv,
                               .stage = stage_scalar_block,
                               .multiply = multiply_scalar_strip};
    matmul_by_panels(&panels, n, rows, columns, s, stride, x, y, scratch);
}
