// q4_0 with two's-complement nibbles. The scale stays d: storing d/16 would lose bits below 2^-10.
#include "common/export.h"

extern const pb_format pb_format_q4_0, pb_format_q8_0;

static int8_t value_of_nibble(int nibble) {
    return (int8_t)(nibble < 8 ? nibble : nibble - 16);
}

static void decode(const uint8_t *block, int8_t *values) {
    for (int j = 0; j < 16; j++) {
        values[j] = value_of_nibble(block[2 + j] % 16);
        values[j + 16] = value_of_nibble(block[2 + j] / 16);
    }
}

static void encode(const int8_t *values, uint8_t *block) {
    for (int j = 0; j < 16; j++)
        block[2 + j] = (uint8_t)((values[j] + 16) % 16 + 16 * ((values[j + 16] + 16) % 16));
}

static float quantize(const float *x, int8_t *values) {
    return pb_format_q4_0.quantize(x, values);
}

PB_DEFINE_FORMAT(.family = "q4", .block_weights = 32, .block_bytes = 18, .alignment = 2,
                 .code_offset = 2, .code_bytes = 16, .scale_type = PB_SCALE_F16, .min_value = -8,
                 .max_value = 7, .activations = &pb_format_q8_0, .decode = decode, .encode = encode,
                 .quantize = quantize);
