// Multiply-high, five trits at a time: times 243, a base3 byte carries out of the word, and a
// second one out of what is left. That is exactly ten multiplies by 3.
#include "loops/neon_trits.h"

PB_INLINE uint16x8_t next_numbers(uint16x8_t *fractions) {
    const uint16x8_t low = (uint16x8_t)vmull_n_u16(vget_low_u16(*fractions), 243);
    const uint16x8_t high = (uint16x8_t)vmull_high_n_u16(*fractions, 243);
    *fractions = vuzp1q_u16(low, high);
    return vuzp2q_u16(low, high);
}

PB_INLINE void unpack_step(const uint8_t *restrict words, uint8_t *restrict trits) {
    uint16x8_t fractions = (uint16x8_t)vld1q_u8(words);
    const uint16x8_t first = next_numbers(&fractions), second = next_numbers(&fractions);
    store_trits_of_numbers(trits, vtrn1q_u8((uint8x16_t)first, (uint8x16_t)second));
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_by_80(unpack_step, 2, in, out, n);
}
PB_EXPORT(unpack);
