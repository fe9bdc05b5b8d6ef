// Unpack and pack for base3 and fixed3, which differ only in their tables.
#pragma once

#include "base3/avx512_stream.h"
#include "base3/avx512_trits.h"

// Each output byte fetches the byte that holds its trit, masks the other fields off, and lowers its
// own. An output vector draws on 14 input bytes at most, so 32 from each half of Trits cover it,
// and the fetch is a vpermb: on Intel, a third of the work of a vpermt2b.
PB_INLINE void unpack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    const Trits trits = split_trits(load_within(in, 0, (n + 4) / 5));
    const __m512i windows[3] = {_mm512_shuffle_i64x2(trits.first, trits.rest, 0x44),
                                _mm512_shuffle_i64x2(trits.first, trits.rest, 0x99),
                                _mm512_shuffle_i64x2(trits.first, trits.rest, 0xee)};
    PB_UNROLL
    for (int v = 0; v < 5; v++) {
        const int window = (v > 1) + (v > 2); // starts at input byte 16 * window
#define SOURCE(i) ((64 * v + (i)) / 5 - 16 * window + ((64 * v + (i)) % 5 ? 32 : 0))
#define OWN_FIELD(i) (3 << trit_shift((64 * v + (i)) % 5))
        const __m512i fetched = _mm512_permutexvar_epi8(BYTES(SOURCE), windows[window]);
        store_within(out, 64 * v, n, lower_lone_field(fetched & BYTES(OWN_FIELD)));
    }
}

static void unpack(const void *in, void *out, int64_t n) {
    convert_stream(unpack_step, 0, in, STEP_BYTES, out, STEP_TRITS, n);
}
PB_EXPORT(unpack);

// Number m starts in dword m + m / 4 and ends in the next. This is the place value of a trit in the
// number that starts in `dword`, or 0 if it is not part of that.
PB_INLINE int place_value(int trit, int dword) {
    return trit / 5 == dword - dword / 5 ? power_of_3(4 - trit % 5) : 0;
}

// Two vpdpbusd, on loads a dword apart, leave a number in four of every five dwords.
PB_INLINE __m512i pack_numbers(const uint8_t *in, int64_t n) {
    __m512i numbers = _mm512_setzero_si512();
    PB_UNROLL
    for (int v = 0; v < 5; v++) {
#define HEAD(i) place_value(64 * v + (i), 16 * v + (i) / 4)
#define TAIL(i) place_value(64 * v + (i) + 4, 16 * v + (i) / 4)
#define START(m) (4 * ((m) + (m) / 4) % 64)
        __m512i sums = _mm512_setzero_si512();
        sums = _mm512_dpbusd_epi32(sums, load_within(in, 64 * v, n), BYTES(HEAD));
        sums = _mm512_dpbusd_epi32(sums, load_within(in, 64 * v + 4, n), BYTES(TAIL));
        // Numbers from 13 v up start in this vector or a later one.
        numbers = _mm512_mask_permutexvar_epi8(numbers, ~first_bytes(13 * v), BYTES(START), sums);
    }
    return numbers;
}

PB_INLINE void pack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    static const _Alignas(64) uint8_t encoded[256] = {PB_TABLE_256((uint8_t)BYTE_OF_NUMBER)};
    const bool is_identity = BYTE_OF_NUMBER(242) == 242;
    const __m512i numbers = pack_numbers(in, n);
    store_within(out, 0, (n + 4) / 5, is_identity ? numbers : look_up_bytes(encoded, numbers));
}

static void pack(const void *in, void *out, int64_t n) {
    convert_stream(pack_step, 4, in, STEP_TRITS, out, STEP_BYTES, n);
}
PB_EXPORT(pack);
