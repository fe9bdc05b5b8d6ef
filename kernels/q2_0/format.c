// ggml's Q2_0: an fp16 scale, then 64 2-bit codes in order, lowest bits first. A weight is its code
// minus 1, so code 3, which no packer emits, is +2.
#include "common/export.h"
#include "reference.h"

#include <string.h>

extern const pb_format pb_format_q8_0;

static void decode(const uint8_t *block, int8_t *values) {
    for (int i = 0; i < 64; i++)
        values[i] = (int8_t)((block[2 + i / 4] >> i % 4 * 2 & 3) - 1);
}

static void encode(const int8_t *values, uint8_t *block) {
    memset(block + 2, 0, 16);
    for (int i = 0; i < 64; i++)
        block[2 + i / 4] |= (uint8_t)((values[i] + 1) << i % 4 * 2);
}

static float quantize(const float *x, int8_t *values) {
    return pb_quantize_symmetric(x, values, 64, 1);
}

PB_DEFINE_FORMAT(.family = "q2_0", .baseline = "scalar_shift", .gguf_type = 42, .block_weights = 64,
                 .block_bytes = 18, .alignment = 2, .code_offset = 2, .code_bytes = 16,
                 .scale_type = PB_SCALE_F16, .min_value = -1, .max_value = 1,
                 .activations = &pb_format_q8_0, .decode = decode, .encode = encode,
                 .quantize = quantize);
