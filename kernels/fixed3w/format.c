// Ten trits in 16 bits, as the fixed-point fraction v / 3^10 of their base-3 number v, rounded up.
#include "common/export.h"
#include "reference.h"

enum { NUMBERS = 59049 };

static void decode(const uint8_t *block, int8_t *trits) {
    pb_trits_from_number((block[0] + 256U * block[1]) * NUMBERS / 65536, trits, 10);
}

static void encode(const int8_t *trits, uint8_t *block) {
    const unsigned word = (65536 * pb_number_from_trits(trits, 10) + NUMBERS - 1) / NUMBERS;
    block[0] = (uint8_t)word;
    block[1] = (uint8_t)(word >> 8);
}

PB_DEFINE_FORMAT(.family = "trit", .block_weights = 10, .block_bytes = 2, .alignment = 2,
                 .code_bytes = 2, .min_value = 0, .max_value = 2, .decode = decode,
                 .encode = encode);
