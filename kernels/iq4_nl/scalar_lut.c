// A nibble indexes the table of 16 values, which are bytes, so a block sums as integers.
#include "iq4_nl/block.h"
#include "loops/scalar_nibbles.h"

PB_INLINE int8_t low_value(uint8_t byte) {
    return iq4_nl_values[byte & 0x0f];
}

PB_INLINE int8_t high_value(uint8_t byte) {
    return iq4_nl_values[byte >> 4];
}

static const ScalarNibbleSteps steps = {
    .block_bytes = sizeof(block_iq4_nl),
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
