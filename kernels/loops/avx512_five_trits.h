// The parts of a stream's step that do not depend on how a byte encodes its five trits: putting
// decoded trits in order, and gathering each five trits into a base-3 number.
#pragma once

#include "base3/block.h"
#include "common/avx512_bytes.h"

// Stores the first `n` trits of 64 bytes, or all 320. `first` holds trit 0 of each byte, and `rest`
// holds its BASE3_LAST_FOUR.
//
// Each output byte fetches the byte that holds its trit, masks the other fields off, and lowers its
// own. An output vector draws on 14 input bytes at most, so 32 each of `first` and `rest` cover it,
// and the fetch is a vpermb: on Intel, a third of the work of a vpermt2b.
PB_INLINE void store_split_trits(__m512i first, __m512i rest, uint8_t *out, int64_t n) {
    const __m512i windows[3] = {_mm512_shuffle_i64x2(first, rest, 0x44),
                                _mm512_shuffle_i64x2(first, rest, 0x99),
                                _mm512_shuffle_i64x2(first, rest, 0xee)};
    PB_UNROLL
    for (int v = 0; v < 5; v++) {
        const int window = (v > 1) + (v > 2); // starts at input byte 16 * window
#define SOURCE(i) ((64 * v + (i)) / 5 - 16 * window + ((64 * v + (i)) % 5 ? 32 : 0))
#define OWN_FIELD(i) (3 << BASE3_FIELD_SHIFT((64 * v + (i)) % 5))
        const __m512i fetched = _mm512_permutexvar_epi8(BYTES(SOURCE), windows[window]);
        store_within(out, 64 * v, n, lower_lone_field(fetched & BYTES(OWN_FIELD)));
#undef SOURCE
#undef OWN_FIELD
    }
}

// Number m starts in dword m + m / 4 and ends in the next. This is the place value of a trit in the
// number that starts in `dword`, or 0 if it is not part of that.
PB_INLINE int place_in_number(int trit, int dword) {
    return trit / 5 == dword - dword / 5 ? power_of_3(4 - trit % 5) : 0;
}

// The 64 numbers of the first 320 of `n` trits, one to a byte. Two vpdpbusd, on loads a dword
// apart, leave a number in four of every five dwords.
PB_INLINE __m512i numbers_of_trits(const uint8_t *in, int64_t n) {
    __m512i numbers = _mm512_setzero_si512();
    PB_UNROLL
    for (int v = 0; v < 5; v++) {
#define HEAD(i) place_in_number(64 * v + (i), 16 * v + (i) / 4)
#define TAIL(i) place_in_number(64 * v + (i) + 4, 16 * v + (i) / 4)
#define START(m) (4 * ((m) + (m) / 4) % 64)
        __m512i sums = _mm512_setzero_si512();
        sums = _mm512_dpbusd_epi32(sums, load_within(in, 64 * v, n), BYTES(HEAD));
        sums = _mm512_dpbusd_epi32(sums, load_within(in, 64 * v + 4, n), BYTES(TAIL));
        // Numbers from 13 v up start in this vector or a later one.
        numbers = _mm512_mask_permutexvar_epi8(numbers, ~first_bytes(13 * v), BYTES(START), sums);
#undef HEAD
#undef TAIL
#undef START
    }
    return numbers;
}
