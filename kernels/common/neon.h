// Helpers that NEON kernels share. Lane-wise arithmetic is written with C's operators.
#pragma once

#include "common/scalar.h"

#include <arm_neon.h>

PB_INLINE int8x16_t as_signed(uint8x16_t bytes) {
    return vreinterpretq_s8_u8(bytes);
}

// Hides where a value came from, so that the compiler keeps the arithmetic as it is written.
PB_INLINE uint8x16_t opaque(uint8x16_t bytes) {
    __asm__("" : "+w"(bytes));
    return bytes;
}

// Keeps the compiler from starting a whole unrolled loop's loads at once, and spilling them.
PB_INLINE void schedule_fence(void) {
    __asm__ volatile("" ::: "memory");
}

// Doubling and adding keeps off the multiplier, which a compiler would prefer.
PB_INLINE uint8x16_t tripled(uint8x16_t bytes) {
    return bytes + opaque(bytes + bytes);
}

// Multiplies fractions of 256 by `factor`, and returns the integer parts that this carries out.
PB_INLINE uint8x16_t carry_out(uint8x16_t *fractions, uint8_t factor) {
    const uint8x16_t factors = vdupq_n_u8(factor);
    const uint8x16_t low = (uint8x16_t)vmull_u8(vget_low_u8(*fractions), vget_low_u8(factors));
    const uint8x16_t high = (uint8x16_t)vmull_high_u8(*fractions, factors);
    *fractions = vuzp1q_u8(low, high);
    return vuzp2q_u8(low, high);
}

// The lowest, or the highest, byte of each of 16 words.
PB_INLINE uint8x16_t low_bytes(const uint32x4_t words[4]) {
    return vuzp1q_u8((uint8x16_t)vuzp1q_u16((uint16x8_t)words[0], (uint16x8_t)words[1]),
                     (uint8x16_t)vuzp1q_u16((uint16x8_t)words[2], (uint16x8_t)words[3]));
}

PB_INLINE uint8x16_t high_bytes(const uint32x4_t words[4]) {
    return vuzp2q_u8((uint8x16_t)vuzp2q_u16((uint16x8_t)words[0], (uint16x8_t)words[1]),
                     (uint8x16_t)vuzp2q_u16((uint16x8_t)words[2], (uint16x8_t)words[3]));
}

// Lane i is the sum of the lanes of sums[i].
PB_INLINE int32x4_t sum_each(const int32x4_t sums[4]) {
    return vpaddq_s32(vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3]));
}

PB_INLINE float32x4_t floats_from_halves(uint16x4_t halves) {
    return vcvt_f32_f16(vreinterpret_f16_u16(halves));
}

// Four of the values, from `first` on. A lookup puts each at the top of a word, which extends its
// sign for nothing; the conversion takes the other 24 bits as a fraction.
#define TOP_OF_WORD(i) ((i) % 4 == 3 ? (i) / 4 : 0xff)
PB_INLINE float32x4_t four_floats(int8x16_t values, int first) {
    static const uint8_t top_of_word[64] = {PB_TABLE_64(TOP_OF_WORD, 0)};
    return vcvtq_n_f32_s32((int32x4_t)vqtbl1q_s8(values, vld1q_u8(top_of_word + 4 * first)), 24);
}
#undef TOP_OF_WORD

// y[0..15] = values x scale.
PB_INLINE void store_scaled(float *y, int8x16_t values, float scale) {
    PB_UNROLL
    for (int i = 0; i < 16; i += 4)
        vst1q_f32(y + i, four_floats(values, i) * scale);
}

// The 32 values that 16 bytes index in a table: those of the low nibbles, then of the high ones.
PB_INLINE int8x16x2_t look_up_nibbles(const int8_t table[16], const uint8_t bytes[16]) {
    const int8x16_t values = vld1q_s8(table);
    const uint8x16_t indices = vld1q_u8(bytes);
    return (int8x16x2_t){{vqtbl1q_s8(values, indices & 0x0f), vqtbl1q_s8(values, indices >> 4)}};
}

// The four floats that a 2-bit code can stand for, (code - 1) d, fill exactly one register.
PB_INLINE uint8x16_t ternary_palette(uint16_t d) {
    return (uint8x16_t)((float32x4_t){-1, 0, 1, 2} * float_from_half(d));
}

// y[0..15] = the floats that start at these byte offsets into the palette.
#define WHOLE_WORD(i) ((i) / 4)
PB_INLINE void store_from_palette(float *y, uint8x16_t offsets, uint8x16_t palette) {
    static const uint8_t whole_word[64] = {PB_TABLE_64(WHOLE_WORD, 0)};
    const uint8x16_t byte_of_float = (uint8x16_t)vdupq_n_u32(0x03020100);
    PB_UNROLL
    for (int i = 0; i < 16; i += 4) {
        const uint8x16_t spread = vqtbl1q_u8(offsets, vld1q_u8(whole_word + 4 * i));
        vst1q_f32(y + i, (float32x4_t)vqtbl1q_u8(palette, spread | byte_of_float));
    }
}
#undef WHOLE_WORD

// An accumulator for products of bytes. Without dotprod its lanes are 16 bits wide, and each call
// of add_products adds two products to each: the caller must widen it before it overflows.
#if defined(PB_ISA_neondot) || defined(PB_ISA_neoni8mm)
typedef int32x4_t small_sums;

PB_INLINE small_sums add_products(small_sums sums, int8x16_t a, int8x16_t b) {
    return vdotq_s32(sums, a, b);
}

PB_INLINE int32x4_t widened(small_sums sums) {
    return sums;
}

PB_INLINE small_sums products(int8x16_t a, int8x16_t b) {
    return add_products(vdupq_n_s32(0), a, b);
}

// Adds the dot product of 32 weights, none of a magnitude above `largest`, and 32 activations.
PB_INLINE int32x4_t add_dot_32(int32x4_t sums, int8x16x2_t weights, int8x16x2_t activations,
                               int largest) {
    (void)largest;
    sums = add_products(sums, weights.val[0], activations.val[0]);
    return add_products(sums, weights.val[1], activations.val[1]);
}
#else
typedef int16x8_t small_sums;

PB_INLINE small_sums add_products(small_sums sums, int8x16_t a, int8x16_t b) {
    return vmlal_high_s8(vmlal_s8(sums, vget_low_s8(a), vget_low_s8(b)), a, b);
}

PB_INLINE int32x4_t widened(small_sums sums) {
    return vpaddlq_s16(sums);
}

PB_INLINE small_sums products(int8x16_t a, int8x16_t b) {
    return vmlal_high_s8(vmull_s8(vget_low_s8(a), vget_low_s8(b)), a, b);
}

PB_INLINE int32x4_t add_dot_32(int32x4_t sums, int8x16x2_t weights, int8x16x2_t activations,
                               int largest) {
    const small_sums first = products(weights.val[0], activations.val[0]);
    if (4 * largest * 127 <= INT16_MAX)
        return vpadalq_s16(sums, add_products(first, weights.val[1], activations.val[1]));
    return vpadalq_s16(vpadalq_s16(sums, first), products(weights.val[1], activations.val[1]));
}
#endif

PB_INLINE int8x16x2_t load_32(const int8_t *bytes) {
    return (int8x16x2_t){{vld1q_s8(bytes), vld1q_s8(bytes + 16)}};
}
