// BitNet's I2_S: 2-bit codes, with the first weight in the highest bits. Field k of byte 32 h + m,
// counted from the top, is weight 128 h + 32 k + m. A weight is its code minus 1.
//
// Blocks have no scale. The tensor has one, an f32 that starts the 32 bytes after its last block.
#include "common/export.h"
#include "reference.h"

#include <string.h>

extern const pb_format pb_format_q8_K;

static int byte_of(int weight) {
    return weight / 128 * 32 + weight % 32;
}

static int shift_of(int weight) {
    return 6 - weight % 128 / 32 * 2;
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

PB_DEFINE_FORMAT(.family = "i2_s", .baseline = "scalar_shift", .gguf_type = 36,
                 .block_weights = 256, .block_bytes = 64, .alignment = 1, .code_bytes = 64,
                 .min_value = -1, .max_value = 1, .activations = &pb_format_q8_K, .decode = decode,
                 .encode = encode, .tensor_scale_type = PB_SCALE_F32, .tensor_trailer_bytes = 32);
