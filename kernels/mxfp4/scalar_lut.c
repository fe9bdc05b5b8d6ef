// A nibble indexes the table of 16 values. Doubled, those are whole, so a block sums as integers.
// The exponent byte becomes a float by a shift.
#include "loops/scalar_nibbles.h"
#include "mxfp4/block.h"

PB_INLINE int8_t low_value(uint8_t byte) {
    return mxfp4_values[byte & 0x0f];
}

PB_INLINE int8_t high_value(uint8_t byte) {
    return mxfp4_values[byte >> 4];
}

static const ScalarNibbleSteps steps = {
    .block_bytes = sizeof(block_mxfp4),
    .scale_of = mxfp4_block_scale,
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
