// The terms in which one product serves four tiers: avx512, avx512bw, avx2vnni and avx2.
//
// `ints` and `floats` are vectors of LANES 32-bit lanes. The header for each width defines them,
// with
//   load_ints, repeat_int, add_ints, repeat_float, store_floats, floats_of and multiply_add,
//                                     which do as they say,
//   widen_bytes(from)                 LANES unsigned bytes, one to a lane,
//   repeat_table(sixteen)             16 bytes, in every 128 bits,
//   shuffle_bytes(table, indices)     vpshufb,
//   word_products(a, b)               vpmaddubsw,
//   word_pair_products(a, b)          vpmaddwd,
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

// Adds the products of each lane's two signed words to it.
PB_INLINE ints add_word_pair_products(ints sums, ints a, ints b) {
#if defined(PB_ISA_avx512)
    return _mm512_dpwssd_epi32(sums, a, b);
#elif defined(PB_ISA_avx2vnni)
    return _mm256_dpwssd_epi32(sums, a, b);
#else
    return add_ints(sums, word_pair_products(a, b));
#endif
}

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

// What nibble k of each byte indexes, in a table from repeat_table. vpermb needs no mask: it reads
// six bits, and the table repeats.
PB_INLINE ints look_up_nibble(ints table, ints bytes, int k) {
#ifdef PB_ISA_avx512
    return _mm512_permutexvar_epi8((ints)((unsigned_ints)bytes >> 4 * k), table);
#else
    return shuffle_bytes(table, lowered_field(bytes, 4 * k, 4));
#endif
}

// A table of signed bytes, each raised by `bias`.
PB_INLINE ints raised_table(const int8_t table[16], int bias) {
#define RAISED(i) (table[(i) % 16] + bias)
    return BYTES(RAISED);
#undef RAISED
}

// The quantisers that a matmul can name.
#ifdef PB_ISA_avx512
#define LANES_QUANTIZE_Q8_0 pb_q8_0_quantize_avx512_round
#define LANES_QUANTIZE_Q8_K pb_q8_K_quantize_avx512_round
#else
#define LANES_QUANTIZE_Q8_0 pb_q8_0_quantize_avx2_round
#define LANES_QUANTIZE_Q8_K pb_q8_K_quantize_avx2_round
#endif
pb_quantize_fn LANES_QUANTIZE_Q8_0;
pb_quantize_fn LANES_QUANTIZE_Q8_K;

// vpdpbusd's own type. With any other, gcc copies each sum on every pass of a loop.
typedef int32_t lane_sums __attribute__((vector_size(sizeof(ints))));

// As add_products, for a sum that a loop carries. Without VNNI its words may wrap on the way.
PB_INLINE lane_sums add_running_products(lane_sums sums, ints codes, ints activations) {
    if (WIDE_SUMS)
        return (lane_sums)add_products((ints)sums, codes, activations);
    // Left to itself, gcc adds into another register and copies the sum back.
    __asm__("vpaddw %1, %0, %0" : "+v"(sums) : "v"(word_products(codes, activations)));
    return sums;
}

// Where such a sum starts, so as to cancel the codes' bias, given each two activations' sum in 16
// bytes of words. Without VNNI, each word starts at minus the bias times the activations that it
// will meet, and so ends as a sum of weights times activations.
PB_INLINE int32_t running_start(__m128i pair_sums, int bias) {
    pair_sums = _mm_add_epi16(pair_sums, _mm_srli_si128(pair_sums, 8));
    pair_sums = _mm_add_epi16(pair_sums, _mm_srli_si128(pair_sums, 4));
    const __m128i factor = _mm_set1_epi16((short)-bias);
    return _mm_cvtsi128_si32(WIDE_SUMS ? _mm_madd_epi16(pair_sums, factor)
                                       : _mm_mullo_epi16(pair_sums, factor));
}

// Keeps the compiler from loading a vector again for each use.
PB_INLINE ints in_register(ints vector) {
    __asm__("" : "+v"(vector));
    return vector;
}

PB_INLINE ints repeat_dword_at(const void *from) {
    int32_t dword;
    memcpy(&dword, from, sizeof dword);
    return repeat_int(dword);
}

enum { CACHE_LINE = 64 };

// The address may lie past the buffer: a prefetch never faults.
PB_INLINE void prefetch_at(const void *base, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset));
}

// The lines of up to a kilobyte, from `offset` on.
PB_INLINE void prefetch_lines(const void *base, ptrdiff_t offset, ptrdiff_t bytes) {
    PB_UNROLL
    for (ptrdiff_t line = 0; line < 1024; line += CACHE_LINE)
        if (line < bytes)
            prefetch_at(base, (size_t)(offset + line));
}
