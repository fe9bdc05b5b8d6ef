// bit_cast: mask or shift a nibble up, and read the byte as signed. That is 16 times the value; the
// 1/16 goes into the scale after it is widened to f32, where it is exact.
#include "loops/scalar_nibbles.h"
#include "q4_0/block.h"

PB_ALSO_BUILD_FOR(auto);

PB_INLINE int8_t low_value(uint8_t byte) {
    return (int8_t)(byte << 4);
}

PB_INLINE int8_t high_value(uint8_t byte) {
    return (int8_t)(byte & 0xf0);
}

static const ScalarNibbleSteps steps = {
    .block_bytes = sizeof(block_q4),
    .scale_of = leading_scale,
    .low_value = low_value,
    .high_value = high_value,
    .factor = 16,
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
