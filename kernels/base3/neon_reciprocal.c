// One division by 27, as a reciprocal multiply, splits a byte into two numbers that are small
// enough to look up in registers. Packing weighs four trits with one multiply.
#include "loops/neon_trits.h"

PB_INLINE void unpack_step(const uint8_t *restrict bytes, uint8_t *restrict trits) {
    store_trits_of_numbers(trits, vld1q_u8(bytes));
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_by_80(unpack_step, 1, in, out, n);
}
PB_EXPORT(unpack);

PB_INLINE void pack_step(const uint8_t *restrict trits, uint8_t *restrict bytes) {
    vst1q_u8(bytes, numbers_of_trits(trits));
}

static void pack(const void *in, void *out, int64_t n) {
    pack_by_80(pack_step, 1, in, out, n);
}
PB_EXPORT(pack);
