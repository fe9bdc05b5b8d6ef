// Bias-subtract: a nibble is its weight plus 8, so mask or shift it down, then subtract 8.
#include "loops/scalar_nibbles.h"
#include "q4_0/block.h"

PB_ALSO_BUILD_FOR(auto);

PB_INLINE int8_t low_value(uint8_t byte) {
    return (int8_t)((byte & 0x0f) - 8);
}

PB_INLINE int8_t high_value(uint8_t byte) {
    return (int8_t)((byte >> 4) - 8);
}

static const ScalarNibbleSteps steps = {
    .block_bytes = sizeof(block_q4),
    .scale_of = leading_scale,
    .low_value = low_value,
    .high_value = high_value,
    .factor = 1,
};

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    dequant_by_nibbles(&steps, blocks, y, n);
}
PB_EXPORT(dequant);

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return dot_by_nibbles(&steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
