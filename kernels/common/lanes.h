// The terms in which one product serves four tiers: avx512, avx512bw, avx2vnni and avx2.
//
// `ints` and `floats` are vectors of LANES 32-bit lanes. The header for each width defines them,
// with
//   load_ints, repeat_int, add_ints   which do as they say,
//   shift_down(a, bits)               an arithmetic shift of each lane,
//   add_word_products(sums, a, b)     16-bit sums + vpmaddubsw(a, b),
//   widen_word_sums(sums)             the sum of the two words of each lane,
//   load_half_floats(from)            LANES fp16 values, as floats,
//   add_scaled(total, sums, scales)   total + sums x scales, where `sums` holds integers,
//   sum_of_lanes(total)               one float,
//   repeat_last(four)                 the last of four floats, in every lane,
//   extend_with_zeros(eight)          eight integers, and zeros in any other lanes.
// This file adds how each tier extracts a field and multiplies.
#pragma once

#if defined(PB_ISA_avx512)
#include "common/avx512_bytes.h"
#include "common/avx512_lanes.h"
#elif defined(PB_ISA_avx512bw)
#include "common/avx512_lanes.h"
#elif defined(PB_ISA_avx2vnni) || defined(PB_ISA_avx2)
#include "common/avx2_lanes.h"
#else
#error "common/lanes.h serves avx512, avx512bw, avx2vnni and avx2"
#endif

typedef uint32_t unsigned_ints __attribute__((vector_size(sizeof(ints))));

// add_products multiplies unsigned bytes of `codes` by signed bytes of `activations`, and adds each
// four products to their lane. A sum is opened first and closed last:
// close_sums(add_products(... open_sums(start) ...), start) is `start` plus the products.
#if defined(PB_ISA_avx512bw) || defined(PB_ISA_avx2)
// Without VNNI, vpmaddubsw feeds 16-bit sums, which widen when they close. A sum of n
// vectors of codes up to c is safe while 2 x 127 n c < 2^15: 8 vectors of nibbles, or 43 of 2-bit
// codes.
enum { WIDE_SUMS = false };

PB_INLINE ints add_products(ints sums, ints codes, ints activations) {
    sums = add_word_products(sums, codes, activations);
    __asm__("" : "+v"(sums)); // or the compiler regroups the additions, and spills the products
    return sums;
}

PB_INLINE ints open_sums(ints start) {
    (void)start;
    return repeat_int(0);
}

PB_INLINE ints close_sums(ints sums, ints start) {
    return add_ints(widen_word_sums(sums), start);
}
#else
// vpdpbusd adds straight to 32-bit sums, and cannot saturate.
enum { WIDE_SUMS = true };

PB_INLINE ints add_products(ints sums, ints codes, ints activations) {
#ifdef PB_ISA_avx512
    return _mm512_dpbusd_epi32(sums, codes, activations);
#else
    return _mm256_dpbusd_epi32(sums, codes, activations);
#endif
}

PB_INLINE ints open_sums(ints start) {
    return start;
}

PB_INLINE ints close_sums(ints sums, ints start) {
    (void)start;
    return sums;
}
#endif

// `width` bits of every byte, from bit `first` up.
PB_INLINE ints field_mask(int first, int width) {
    return repeat_int((int32_t)(0x01010101U * ((1U << width) - 1) << first));
}

// (byte >> first) & (2^width - 1), for each byte.
PB_INLINE ints lowered_field(ints bytes, int first, int width) {
#ifdef PB_ISA_avx512
    if (first > 0) // the lowest field needs only the AND, which has more ports to run on
        return transform_bits(bytes, _mm512_set1_epi64((int64_t)field_matrix(first, width)));
#endif
    return (ints)((unsigned_ints)bytes >> first) & field_mask(0, width);
}

// Where sums are wide they have room for a field that stays where it lies, at 2^first times its
// value, and one AND isolates it. Elsewhere the field is lowered.
PB_INLINE ints cheapest_field(ints bytes, int first, int width) {
    if (WIDE_SUMS)
        return bytes & field_mask(first, width);
    return lowered_field(bytes, first, width);
}

enum { CACHE_LINE = 64 };

// The address may lie past the buffer: a prefetch never faults.
PB_INLINE void prefetch_at(const void *base, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset));
}
