// A row to each 32-bit lane, with each byte re-encoded so that every trit is one vpermb away.
//
// vpermb sees six bits. Split a byte's number as 27 head + tail, with two trits in the head and
// three in the tail, and store
//     low six bits = 7 head + tail % 7 (at most 62),    top two bits = tail / 7 (at most 3).
// The low bits alone give both trits of the head, and tail % 7; joined with the top bits, that
// indexes the other three. Five vectors of trits cost six vpermb, a shift and a ternary logic.
// Every weight survives the repack; the 13 bytes that no packer emits merge with their equals.
#include "tq1_0/avx512_steps.h"

enum { CODE_DWORDS = 13, FIELDS = 5, FIELD_SHIFT = 0 };

#define RECODED_NUMBER(number) ((number) / 27 * 7 + (number) % 27 % 7 + (number) % 27 / 7 * 64)
#define RECODED(byte) RECODED_NUMBER(NUMBER_OF_BYTE(byte))

PB_INLINE __m512i recode(__m512i bytes) {
    static const _Alignas(64) uint8_t recoded[256] = {PB_TABLE_256(RECODED)};
    return look_up_bytes(recoded, bytes);
}

PB_INLINE __m512i codes_of(__m512i bytes, int k) {
#define HEAD_TRIT(low) ((low) / 7 * 27 / power_of_3(4 - k) % 3)
#define REMAINDER(low) ((low) % 7)
#define TAIL_TRIT(index) (((index) / 8 * 7 + (index) % 8) / power_of_3(4 - k) % 3)
    if (k < 2)
        return _mm512_permutexvar_epi8(bytes, BYTES(HEAD_TRIT));
    const __m512i index = _mm512_ternarylogic_epi32(
        _mm512_srli_epi32(bytes, 3), _mm512_set1_epi8(0x18),
        _mm512_permutexvar_epi8(bytes, BYTES(REMAINDER)), 0xea); // (a & b) | c
    return _mm512_permutexvar_epi8(index, BYTES(TAIL_TRIT));
}

PB_INLINE int column_of(int dword, int k) {
    if (dword < 8)
        return 32 * k + 4 * dword;
    if (dword < 12)
        return 160 + 16 * k + 4 * (dword - 8);
    return k < 4 ? 240 + 4 * k : -1;
}

#include "common/avx512_tiles.h"
