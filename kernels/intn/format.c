// 256 values of 1 to 7 bits: an fp16 scale, then BITS rows of 32 bytes. Column m, read from the
// first row as one little-endian number, holds eight fields; field k is weight 32 k + m. A biased
// field is its value plus 2^(BITS-1); a cast field is two's complement.
#include "intn/width.h"

enum { HALF_RANGE = 1 << (BITS - 1), RANGE = 1 << BITS };

static void decode(const uint8_t *block, int8_t *values) {
    for (int m = 0; m < 32; m++) {
        uint64_t column = 0;
        for (int row = 0; row < BITS; row++)
            column |= (uint64_t)block[2 + 32 * row + m] << 8 * row;
        for (int k = 0; k < 8; k++, column /= RANGE) {
            const int field = (int)(column % RANGE);
            const int twos_complement = field < HALF_RANGE ? field : field - RANGE;
            values[32 * k + m] = (int8_t)(CAST ? twos_complement : field - HALF_RANGE);
        }
    }
}

static void encode(const int8_t *values, uint8_t *block) {
    for (int m = 0; m < 32; m++) {
        uint64_t column = 0;
        for (int k = 7; k >= 0; k--)
            column = column * RANGE +
                     (uint64_t)((values[32 * k + m] + (CAST ? RANGE : HALF_RANGE)) % RANGE);
        for (int row = 0; row < BITS; row++)
            block[2 + 32 * row + m] = (uint8_t)(column >> 8 * row);
    }
}

static const char family[] = {'i', 'n', 't', '0' + BITS, '\0'};

PB_DEFINE_FORMAT(.family = family, .baseline = CAST ? NULL : "scalar_shift", .on_request = true,
                 .block_weights = 256, .block_bytes = 2 + 32 * BITS, .alignment = 2,
                 .code_offset = 2, .code_bytes = 32 * BITS, .scale_type = PB_SCALE_F16,
                 .min_value = -HALF_RANGE, .max_value = HALF_RANGE - 1, .decode = decode,
                 .encode = encode);
