// ggml's MXFP4: an exponent byte, then 16 bytes whose low nibbles are weights 0 to 15 and whose
// high nibbles are weights 16 to 31. A nibble is an index into a table of 16 values.
#include "common/export.h"
#include "mxfp4/block.h"
#include "reference.h"

extern const pb_format pb_format_q8_0;

static void decode(const uint8_t *block, int8_t *indices) {
    pb_split_nibbles(block + 1, indices, 16);
}

static void encode(const int8_t *indices, uint8_t *block) {
    pb_join_nibbles(indices, block + 1, 16);
}

PB_DEFINE_FORMAT(.family = "mxfp4", .baseline = "scalar_lut", .gguf_type = 39, .block_weights = 32,
                 .block_bytes = 17, .alignment = 1, .code_offset = 1, .code_bytes = 16,
                 .scale_type = PB_SCALE_E8M0_HALVED, .max_value = 15,
                 .activations = &pb_format_q8_0, .decode = decode, .encode = encode,
                 .value_table = mxfp4_values);
