// Five trits in a byte, as the fixed-point fraction v / 243 of their base-3 number v, rounded up.
#include "common/export.h"
#include "reference.h"

static void decode(const uint8_t *block, int8_t *trits) {
    pb_trits_from_number(*block * 243U / 256, trits, 5);
}

static void encode(const int8_t *trits, uint8_t *block) {
    *block = (uint8_t)((256 * pb_number_from_trits(trits, 5) + 242) / 243);
}

PB_DEFINE_FORMAT(.family = "trit", .block_weights = 5, .block_bytes = 1, .alignment = 1,
                 .code_bytes = 1, .min_value = 0, .max_value = 2, .decode = decode,
                 .encode = encode);
