// ggml's Q4_0: an fp16 scale, then 16 bytes whose low nibbles are weights 0 to 15 and whose high
// nibbles are weights 16 to 31. A nibble is its value plus 8.
#include "common/export.h"
#include "reference.h"

extern const pb_format pb_format_q8_0;

static void decode(const uint8_t *block, int8_t *values) {
    for (int j = 0; j < 16; j++) {
        values[j] = (int8_t)(block[2 + j] % 16 - 8);
        values[j + 16] = (int8_t)(block[2 + j] / 16 - 8);
    }
}

static void encode(const int8_t *values, uint8_t *block) {
    for (int j = 0; j < 16; j++)
        block[2 + j] = (uint8_t)(values[j] + 8 + 16 * (values[j + 16] + 8));
}

static float quantize(const float *x, int8_t *values) {
    const float scale = pb_first_of_largest_magnitude(x, 32) / -8;
    const float reciprocal = pb_reciprocal_or_zero(scale);
    for (int i = 0; i < 32; i++) {
        const int code = (int)(x[i] * reciprocal + 8.5f);
        values[i] = (int8_t)((code < 15 ? code : 15) - 8);
    }
    return scale;
}

PB_DEFINE_FORMAT(.family = "q4", .baseline = "scalar_bias", .gguf_type = 2, .block_weights = 32,
                 .block_bytes = 18, .alignment = 2, .code_offset = 2, .code_bytes = 16,
                 .scale_type = PB_SCALE_F16, .min_value = -8, .max_value = 7,
                 .activations = &pb_format_q8_0, .decode = decode, .encode = encode,
                 .quantize = quantize);
