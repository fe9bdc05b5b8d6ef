// ggml's Q8_0: an fp16 scale, then 32 signed bytes. With nothing to unpack, it is the yardstick.
#include "common/export.h"
#include "reference.h"

#include <string.h>

static void decode(const uint8_t *block, int8_t *values) {
    memcpy(values, block + 2, 32);
}

static void encode(const int8_t *values, uint8_t *block) {
    memcpy(block + 2, values, 32);
}

static float quantize(const float *x, int8_t *values) {
    return pb_quantize_symmetric(x, values, 32, 127);
}

PB_DEFINE_FORMAT(.family = "q8_0", .baseline = "scalar_widen", .gguf_type = 8, .block_weights = 32,
                 .block_bytes = 34, .alignment = 2, .code_offset = 2, .code_bytes = 32,
                 .scale_type = PB_SCALE_F16, .min_value = -127, .max_value = 127,
                 .activations = &PB_THIS_FORMAT, .decode = decode, .encode = encode,
                 .quantize = quantize);
