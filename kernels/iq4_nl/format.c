// ggml's IQ4_NL: an fp16 scale, then 16 bytes whose low nibbles are weights 0 to 15 and whose high
// nibbles are weights 16 to 31. A nibble is an index into a table of 16 values.
#include "common/export.h"
#include "iq4_nl/block.h"
#include "reference.h"

extern const pb_format pb_format_q8_0;

static void decode(const uint8_t *block, int8_t *indices) {
    pb_split_nibbles(block + 2, indices, 16);
}

static void encode(const int8_t *indices, uint8_t *block) {
    pb_join_nibbles(indices, block + 2, 16);
}

PB_DEFINE_FORMAT(.family = "iq4_nl", .baseline = "scalar_lut", .gguf_type = 20, .block_weights = 32,
                 .block_bytes = 18, .alignment = 2, .code_offset = 2, .code_bytes = 16,
                 .scale_type = PB_SCALE_F16, .max_value = 15, .activations = &pb_format_q8_0,
                 .decode = decode, .encode = encode, .value_table = iq4_nl_values);
