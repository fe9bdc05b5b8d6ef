// ggml's Q1_0: an fp16 scale, then 128 sign bits in order, lowest first. A set bit is +1, else -1.
#include "common/export.h"

#include <math.h>
#include <string.h>

extern const pb_format pb_format_q8_0;

static void decode(const uint8_t *block, int8_t *values) {
    for (int i = 0; i < 128; i++)
        values[i] = block[2 + i / 8] >> i % 8 & 1 ? 1 : -1;
}

static void encode(const int8_t *values, uint8_t *block) {
    memset(block + 2, 0, 16);
    for (int i = 0; i < 128; i++)
        block[2 + i / 8] |= (uint8_t)((values[i] >= 0) << i % 8);
}

static float quantize(const float *x, int8_t *values) {
    float magnitudes = 0;
    for (int i = 0; i < 128; i++) {
        magnitudes += fabsf(x[i]);
        values[i] = x[i] >= 0 ? 1 : -1;
    }
    return magnitudes / 128;
}

PB_DEFINE_FORMAT(.family = "q1_0", .baseline = "scalar_lut", .gguf_type = 41, .block_weights = 128,
                 .block_bytes = 18, .alignment = 2, .code_offset = 2, .code_bytes = 16,
                 .scale_type = PB_SCALE_F16, .min_value = -1, .max_value = 1,
                 .activations = &pb_format_q8_0, .decode = decode, .encode = encode,
                 .quantize = quantize);
