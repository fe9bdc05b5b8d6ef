// ggml's Q4_0: an fp16 scale, then 16 bytes whose low nibbles are weights 0 to 15 and whose high
// nibbles are weights 16 to 31. A nibble is its value plus 8.
#include "q4_0/format.h"

static int value_of_nibble(int nibble) {
    return nibble - 8;
}

static int nibble_of_value(int value) {
    return value + 8;
}

PB_DEFINE_FORMAT(Q4_FIELDS, .baseline = "scalar_bias", .gguf_type = 2);
