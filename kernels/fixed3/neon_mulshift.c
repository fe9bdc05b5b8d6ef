// Multiply-shift, several trits at a time: times 9, two trits carry out of the byte, and times 27
// the other three carry out of what is left. That is exactly five multiplies by 3.
#include "loops/neon_trits.h"

PB_INLINE void unpack_step(const uint8_t *restrict bytes, uint8_t *restrict trits) {
    uint8x16_t fractions = vld1q_u8(bytes);
    const uint8x16_t heads = carry_out(&fractions, 9), tails = carry_out(&fractions, 27);
    store_trits(trits, heads, tails);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_by_80(unpack_step, 1, in, out, n);
}
PB_EXPORT(unpack);

PB_INLINE void pack_step(const uint8_t *restrict trits, uint8_t *restrict bytes) {
    vst1q_u8(bytes, fixed3_from_numbers(numbers_of_trits(trits)));
}

static void pack(const void *in, void *out, int64_t n) {
    pack_by_80(pack_step, 1, in, out, n);
}
PB_EXPORT(pack);
