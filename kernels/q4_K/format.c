// ggml's Q4_K: two fp16 scales, d and dmin; a 6-bit scale and a 6-bit minimum for each sub-block of
// 32 weights, in 12 bytes; then 128 bytes of nibbles. A weight is d x scale x nibble - dmin x
// minimum. Each 32 bytes hold two sub-blocks: one in their low nibbles, and the next in their high.
#include "common/export.h"
#include "reference.h"

extern const pb_format pb_format_q8_K;

enum { SCALES = 4, CODES = 16 };

static void decode(const uint8_t *block, int8_t *values) {
    for (ptrdiff_t i = 0; i < 128; i += 32)
        pb_split_nibbles(block + CODES + i, values + 2 * i, 32);
}

static void encode(const int8_t *values, uint8_t *block) {
    for (ptrdiff_t i = 0; i < 128; i += 32)
        pb_join_nibbles(values + 2 * i, block + CODES + i, 32);
}

// Bytes 0 to 3 hold the first four scales, and bytes 4 to 7 the first four minimums. The other four
// of each have their low four bits in bytes 8 to 11, and their top two in the top of those bytes.
static void decode_sub_blocks(const uint8_t *block, int8_t *scales, int8_t *minimums) {
    const uint8_t *packed = block + SCALES;
    for (int s = 0; s < 4; s++) {
        scales[s] = (int8_t)(packed[s] % 64);
        minimums[s] = (int8_t)(packed[s + 4] % 64);
        scales[s + 4] = (int8_t)(packed[s + 8] % 16 + packed[s] / 64 * 16);
        minimums[s + 4] = (int8_t)(packed[s + 8] / 16 + packed[s + 4] / 64 * 16);
    }
}

static void encode_sub_blocks(const int8_t *scales, const int8_t *minimums, uint8_t *block) {
    uint8_t *packed = block + SCALES;
    for (int s = 0; s < 4; s++) {
        packed[s] = (uint8_t)(scales[s] + scales[s + 4] / 16 * 64);
        packed[s + 4] = (uint8_t)(minimums[s] + minimums[s + 4] / 16 * 64);
        packed[s + 8] = (uint8_t)(scales[s + 4] % 16 + minimums[s + 4] % 16 * 16);
    }
}

static const pb_sub_blocks sub_blocks = {.weights = 32,
                                         .highest_scale = 63,
                                         .highest_minimum = 63,
                                         .minimum_scale_offset = 2,
                                         .decode = decode_sub_blocks,
                                         .encode = encode_sub_blocks};

PB_DEFINE_FORMAT(.family = "q4_K", .baseline = "scalar_shift", .gguf_type = 12,
                 .block_weights = 256, .block_bytes = 144, .alignment = 2, .code_offset = CODES,
                 .code_bytes = 128, .scale_type = PB_SCALE_F16, .max_value = 15,
                 .activations = &pb_format_q8_K, .decode = decode, .encode = encode,
                 .sub_blocks = &sub_blocks);
