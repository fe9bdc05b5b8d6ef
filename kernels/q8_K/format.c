// ggml's Q8_K, the activations of the ternary formats and the K-quants: an f32 scale, 256 signed
// bytes, and the sum of each 16 of them.
#include "common/export.h"
#include "reference.h"

#include <math.h>
#include <string.h>

static void decode(const uint8_t *block, int8_t *values) {
    memcpy(values, block + 4, 256);
}

static void encode(const int8_t *values, uint8_t *block) {
    int16_t sums[16] = {0};
    for (int i = 0; i < 256; i++)
        sums[i / 16] = (int16_t)(sums[i / 16] + values[i]);
    memcpy(block + 4, values, 256);
    memcpy(block + 260, sums, sizeof sums);
}

static float quantize(const float *x, int8_t *values) {
    const float largest = pb_first_of_largest_magnitude(x, 256);
    const float reciprocal = largest == 0 ? 0 : -127 / largest;
    for (int i = 0; i < 256; i++)
        values[i] = (int8_t)rintf(x[i] * reciprocal);
    return pb_reciprocal_or_zero(reciprocal);
}

PB_DEFINE_FORMAT(.family = "q8_K", .baseline = "scalar_round", .on_request = true, .gguf_type = 15,
                 .block_weights = 256, .block_bytes = 292, .alignment = 4, .code_offset = 4,
                 .code_bytes = 256, .scale_type = PB_SCALE_F32, .min_value = -127, .max_value = 127,
                 .decode = decode, .encode = encode, .quantize = quantize);
