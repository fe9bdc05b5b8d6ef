// ggml's TQ1_0: 52 fixed3 bytes, then an fp16 scale. A weight is its trit minus 1. The bytes form
// runs of 32, 16 and 4, and those of the last run hold four trits. Within a run of b bytes, trit k
// of byte m is weight b k + m.
#include "common/export.h"
#include "reference.h"

extern const pb_format pb_format_fixed3, pb_format_q8_K;

static const struct {
    int first_byte, bytes, trits;
} runs[3] = {{0, 32, 5}, {32, 16, 5}, {48, 4, 4}};

static void decode(const uint8_t *block, int8_t *values) {
    for (int r = 0; r < 3; values += runs[r].bytes * runs[r].trits, r++) {
        for (int m = 0; m < runs[r].bytes; m++) {
            int8_t trits[5];
            pb_format_fixed3.decode(block + runs[r].first_byte + m, trits);
            for (int k = 0; k < runs[r].trits; k++)
                values[runs[r].bytes * k + m] = (int8_t)(trits[k] - 1);
        }
    }
}

static void encode(const int8_t *values, uint8_t *block) {
    for (int r = 0; r < 3; values += runs[r].bytes * runs[r].trits, r++) {
        for (int m = 0; m < runs[r].bytes; m++) {
            int8_t trits[5] = {0};
            for (int k = 0; k < runs[r].trits; k++)
                trits[k] = (int8_t)(values[runs[r].bytes * k + m] + 1);
            pb_format_fixed3.encode(trits, block + runs[r].first_byte + m);
        }
    }
}

static float quantize(const float *x, int8_t *values) {
    return pb_quantize_symmetric(x, values, 256, 1);
}

PB_DEFINE_FORMAT(.family = "tq1_0", .baseline = "scalar_mulshift", .gguf_type = 34,
                 .block_weights = 256, .block_bytes = 54, .alignment = 2, .code_bytes = 52,
                 .scale_type = PB_SCALE_F16, .scale_offset = 52, .min_value = -1, .max_value = 1,
                 .activations = &pb_format_q8_K, .decode = decode, .encode = encode,
                 .quantize = quantize);
