// The loops of the trit formats, 16 bytes and 80 trits a step, and the arithmetic that they share.
#pragma once

#include "base3/block.h"
#include "common/neon.h"

// The last three trits of a number as 2-bit fields, in order from the lowest bits.
#define TRIT_FIELDS(v) (BASE3_TRIT(v, 2) | BASE3_TRIT(v, 3) << 2 | BASE3_TRIT(v, 4) << 4)
// Where output i is to be found: in which byte of {heads, tails}, and how far up.
#define TRIT_SOURCE(i) ((i) / 5 + ((i) % 5 < 2 ? 0 : 16))
#define TRIT_SHIFT(i) (-2 * ((i) % 5 < 2 ? (i) % 5 + 1 : (i) % 5 - 2))
#define TABLE_80(f) PB_TABLE_64(f, 0), PB_TABLE_16(f, 64)

// A head is the number that a byte's first two trits spell, and a tail that of its last three. Both
// are small enough to index a register; then each output byte fetches its field and shifts it down.
PB_INLINE void store_trits(uint8_t *trits, uint8x16_t heads, uint8x16_t tails) {
    static const uint8_t fields_of[32] = {PB_TABLE_32(TRIT_FIELDS, 0)};
    static const uint8_t source[80] = {TABLE_80(TRIT_SOURCE)};
    static const int8_t shift[80] = {TABLE_80(TRIT_SHIFT)};
    const uint8x16x2_t table = vld1q_u8_x2(fields_of);
    const uint8x16x2_t fields = {{vqtbl1q_u8(table.val[0], heads), vqtbl2q_u8(table, tails)}};
    PB_UNROLL
    for (int i = 0; i < 80; i += 16) {
        const uint8x16_t fetched = vqtbl2q_u8(fields, vld1q_u8(source + i));
        vst1q_u8(trits + i, vshlq_u8(fetched, vld1q_s8(shift + i)) & 3);
    }
}
#undef TRIT_FIELDS
#undef TRIT_SOURCE
#undef TRIT_SHIFT
#undef TABLE_80

// 19/512 exceeds 1/27 by so little that the quotient is right for every byte.
PB_INLINE void store_trits_of_numbers(uint8_t *trits, uint8x16_t numbers) {
    uint8x16_t fractions = numbers;
    const uint8x16_t heads = carry_out(&fractions, 19) >> 1;
    store_trits(trits, heads, vmlsq_u8(numbers, heads, opaque(vdupq_n_u8(27))));
}

// Of 20 trits, loaded as 0..15 and 4..19: the first four of each five, and the fifths.
#define LEADING_TRIT(i) ((i) / 4 * 5 + (i) % 4 + ((i) < 12 ? 0 : 12))
#define FIFTH_TRIT(i) ((i) % 16 / 4 == (i) / 16 ? (i) % 4 * 5 : 0xff)

// As in base3_number, one multiply weighs a word's four trits and sums them into its top byte.
PB_INLINE uint8x16_t numbers_of_trits(const uint8_t *trits) {
    static const uint8_t leading[16] = {PB_TABLE_16(LEADING_TRIT, 0)};
    static const uint8_t fifth[64] = {PB_TABLE_64(FIFTH_TRIT, 0)};
    uint32x4_t weighed[4];
    uint8x16_t fifths = vdupq_n_u8(0);
    PB_UNROLL
    for (int i = 0; i < 4; i++, trits += 20) {
        const uint8x16x2_t twenty = {{vld1q_u8(trits), vld1q_u8(trits + 4)}};
        weighed[i] =
            (uint32x4_t)vqtbl2q_u8(twenty, vld1q_u8(leading)) * (81U << 24 | 27 << 16 | 9 << 8 | 3);
        fifths = vqtbx1q_u8(fifths, twenty.val[1], vld1q_u8(fifth + 16 * i));
    }
    return high_bytes(weighed) + fifths;
}
#undef LEADING_TRIT
#undef FIFTH_TRIT

// A fixed3 byte is ceil(256 v / 243) = v + floor((13 v + 242) / 243). The reciprocal has 22
// fraction bits, and its error times the largest dividend stays below 1/243. Doubling the dividend
// leaves the quotient in each lane's high byte.
PB_INLINE uint8x16_t fixed3_excess(uint8x8_t numbers) {
    const int16x8_t dividends =
        (int16x8_t)vmlal_u8(vdupq_n_u16(2 * 242), numbers, vdup_n_u8(2 * 13));
    return (uint8x16_t)vqdmulhq_n_s16(dividends, (1 << 22) / 243 + 1);
}

PB_INLINE uint8x16_t fixed3_from_numbers(uint8x16_t numbers) {
    return numbers +
           vuzp2q_u8(fixed3_excess(vget_low_u8(numbers)), fixed3_excess(vget_high_u8(numbers)));
}

// Converts 16 packed bytes to 80 trits, or 80 trits to 16 packed bytes.
typedef void neon_trit_step(const uint8_t *restrict from, uint8_t *restrict to);

// The bytes that hold n trits, in whole blocks of five trits for each byte.
PB_INLINE size_t bytes_holding_trits(int64_t n, size_t block_bytes) {
    return ((size_t)n + 5 * block_bytes - 1) / (5 * block_bytes) * block_bytes;
}

// A last partial step goes through padded copies.
PB_INLINE void unpack_by_80(neon_trit_step *step, size_t block_bytes, const uint8_t *in,
                            uint8_t *out, int64_t n) {
    for (; n >= 80; n -= 80, in += 16, out += 80)
        step(in, out);
    if (n > 0) {
        uint8_t bytes[16] = {0}, trits[80];
        memcpy(bytes, in, bytes_holding_trits(n, block_bytes));
        step(bytes, trits);
        memcpy(out, trits, (size_t)n);
    }
}

PB_INLINE void pack_by_80(neon_trit_step *step, size_t block_bytes, const uint8_t *in, uint8_t *out,
                          int64_t n) {
    for (; n >= 80; n -= 80, in += 80, out += 16)
        step(in, out);
    if (n > 0) {
        uint8_t trits[80] = {0}, bytes[16];
        memcpy(trits, in, (size_t)n);
        step(trits, bytes);
        memcpy(out, bytes, bytes_holding_trits(n, block_bytes));
    }
}
