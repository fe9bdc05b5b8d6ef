// ggml's Q6_K: the low four bits of 256 codes, their high two bits, a signed byte that scales each
// 16 weights, and an fp16 scale d. A weight is d x its sub-block's scale x (code - 32).
//
// Each half of a block has 64 bytes of nibbles and 32 bytes of bit pairs. The low nibbles are its
// first 64 weights, and the high nibbles the rest. Pair k of byte m belongs to weight 32 k + m.
#include "common/export.h"
#include "reference.h"

#include <string.h>

extern const pb_format pb_format_q8_K;

enum { PAIRS = 128, SCALES = 192 };

typedef struct {
    int nibble_byte, nibble_shift, pair_byte, pair_shift;
} Place;

static Place place_of(int weight) {
    const int half = weight / 128, i = weight % 128;
    return (Place){64 * half + i % 64, i / 64 * 4, PAIRS + 32 * half + i % 32, i / 32 * 2};
}

// Each 32 weights lie in consecutive bytes.
static void decode(const uint8_t *restrict block, int8_t *restrict values) {
    for (int i = 0; i < 256; i += 32) {
        const Place at = place_of(i);
        for (int m = 0; m < 32; m++)
            values[i + m] = (int8_t)((block[at.nibble_byte + m] >> at.nibble_shift & 15) +
                                     (block[at.pair_byte + m] >> at.pair_shift & 3) * 16 - 32);
    }
}

static void encode(const int8_t *values, uint8_t *block) {
    memset(block, 0, SCALES);
    for (int i = 0; i < 256; i++) {
        const Place at = place_of(i);
        block[at.nibble_byte] |= (uint8_t)((values[i] + 32) % 16 << at.nibble_shift);
        block[at.pair_byte] |= (uint8_t)((values[i] + 32) / 16 << at.pair_shift);
    }
}

static void decode_sub_blocks(const uint8_t *block, int8_t *scales, int8_t *minimums) {
    memcpy(scales, block + SCALES, 16);
    memset(minimums, 0, 16);
}

static void encode_sub_blocks(const int8_t *scales, const int8_t *minimums, uint8_t *block) {
    (void)minimums;
    memcpy(block + SCALES, scales, 16);
}

static const pb_sub_blocks sub_blocks = {.weights = 16,
                                         .lowest_scale = -128,
                                         .highest_scale = 127,
                                         .decode = decode_sub_blocks,
                                         .encode = encode_sub_blocks};

PB_DEFINE_FORMAT(.family = "q6_K", .baseline = "scalar_shift", .gguf_type = 14,
                 .block_weights = 256, .block_bytes = 210, .alignment = 2, .code_bytes = SCALES,
                 .scale_type = PB_SCALE_F16, .scale_offset = 208, .min_value = -32, .max_value = 31,
                 .activations = &pb_format_q8_K, .decode = decode, .encode = encode,
                 .sub_blocks = &sub_blocks);
