// ggml's TQ2_0: 64 bytes of 2-bit codes, then an fp16 scale. Field k of byte 32 h + m is weight
// 128 h + 32 k + m. A weight is its code minus 1, so code 3, which no packer emits, is +2.
#include "common/export.h"
#include "reference.h"

#include <string.h>

extern const pb_format pb_format_q8_K;

static int byte_of(int weight) {
    return weight / 128 * 32 + weight % 32;
}

static int shift_of(int weight) {
    return weight % 128 / 32 * 2;
}

static void decode(const uint8_t *block, int8_t *values) {
    for (int i = 0; i < 256; i++)
        values[i] = (int8_t)((block[byte_of(i)] >> shift_of(i) & 3) - 1);
}

static void encode(const int8_t *values, uint8_t *block) {
    memset(block, 0, 64);
    for (int i = 0; i < 256; i++)
        block[byte_of(i)] |= (uint8_t)((values[i] + 1) << shift_of(i));
}

static float quantize(const float *x, int8_t *values) {
    return pb_quantize_symmetric(x, values, 256, 1);
}

PB_DEFINE_FORMAT(.family = "tq2_0", .baseline = "scalar_shift", .gguf_type = 35,
                 .block_weights = 256, .block_bytes = 66, .alignment = 2, .code_bytes = 64,
                 .scale_type = PB_SCALE_F16, .scale_offset = 64, .min_value = -1, .max_value = 1,
                 .activations = &pb_format_q8_K, .decode = decode, .encode = encode,
                 .quantize = quantize);
