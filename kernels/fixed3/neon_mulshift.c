// Multiply-shift, several trits at a time: times 9, two trits carry out of the byte, and times 27
// the other three carry out of what is left. That is exactly five multiplies by 3.
#include "base3/neon_loops.h"
#include "fixed3/neon_steps.h"

PB_INLINE void unpack_step(const uint8_t *restrict bytes, uint8_t *restrict trits) {
    const uint8x16_t fractions = vld1q_u8(bytes), nine = vdupq_n_u8(9);
    const uint8x16_t low = (uint8x16_t)vmull_u8(vget_low_u8(fractions), vget_low_u8(nine));
    const uint8x16_t high = (uint8x16_t)vmull_high_u8(fractions, nine);
    store_trits(trits, vuzp2q_u8(low, high), multiply_high(vuzp1q_u8(low, high), 27));
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_vectors(unpack_step, in, out, n);
}
PB_EXPORT(unpack);

PB_INLINE void pack_step(const uint8_t *restrict trits, uint8_t *restrict bytes) {
    vst1q_u8(bytes, fixed3_from_numbers(numbers_of_trits(trits)));
}

static void pack(const void *in, void *out, int64_t n) {
    pack_vectors(pack_step, in, out, n);
}
PB_EXPORT(pack);
