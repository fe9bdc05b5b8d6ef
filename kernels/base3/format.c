// Five trits in a byte, as a plain base-3 number: 81 t0 + 27 t1 + 9 t2 + 3 t3 + t4.
#include "common/export.h"
#include "reference.h"

static void decode(const uint8_t *block, int8_t *trits) {
    pb_trits_from_number(*block, trits, 5);
}

static void encode(const int8_t *trits, uint8_t *block) {
    *block = (uint8_t)pb_number_from_trits(trits, 5);
}

PB_DEFINE_FORMAT(.family = "trit", .baseline = "scalar_divmod", .block_weights = 5,
                 .block_bytes = 1, .alignment = 1, .code_bytes = 1, .invalid_codes = 256 - 243,
                 .min_value = 0, .max_value = 2, .decode = decode, .encode = encode);
