// Five-trit bytes by table, 64 at a time. The including file defines the encoding, as
// NUMBER_OF_BYTE and its inverse BYTE_OF_NUMBER, which both never decrease.
#pragma once

#include "base3/block.h"
#include "common/avx512_bytes.h"
#include "loops/scalar_trits.h"

// Five 2-bit fields do not fit a byte, so the first trit travels apart.
typedef struct {
    __m512i first, rest; // trit k > 0 is bits 2k - 2 and 2k - 1 of `rest`
} Trits;

#define FIELD(byte, k) (BASE3_TRIT(NUMBER_OF_BYTE(byte), k) << (2 * (k)-2))
#define LAST_FOUR(byte) (FIELD(byte, 1) | FIELD(byte, 2) | FIELD(byte, 3) | FIELD(byte, 4))

PB_INLINE Trits split_trits(__m512i bytes) {
    static const _Alignas(64) uint8_t fields[256] = {PB_TABLE_256(LAST_FOUR)};
    const __mmask64 one = _mm512_cmpge_epu8_mask(bytes, _mm512_set1_epi8(BYTE_OF_NUMBER(81)));
    const __mmask64 two =
        _mm512_cmpge_epu8_mask(bytes, _mm512_set1_epi8((char)BYTE_OF_NUMBER(162)));
    return (Trits){_mm512_mask_mov_epi8(_mm512_maskz_mov_epi8(one, _mm512_set1_epi8(1)), two,
                                        _mm512_set1_epi8(2)),
                   look_up_bytes(fields, bytes)};
}

// Where trit k lies in its half of Trits.
PB_INLINE int trit_shift(int k) {
    return k ? 2 * k - 2 : 0;
}
