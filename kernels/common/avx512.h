// Helpers that AVX-512 kernels share. All of them run on Skylake-X.
#pragma once

#include "common/scalar.h"

#include <immintrin.h>

typedef uint8_t u8x64 __attribute__((vector_size(64)));
typedef uint16_t u16x32 __attribute__((vector_size(64)));
typedef uint32_t u32x16 __attribute__((vector_size(64)));
typedef uint64_t u64x8 __attribute__((vector_size(64)));

// The vector whose element i is f(i). It folds to a constant, also where f uses the counter of an
// unrolled loop.
#define BYTES(f) ((__m512i)(u8x64){PB_TABLE_64((uint8_t)f, 0)})
#define WORDS(f) ((__m512i)(u16x32){PB_TABLE_32((uint16_t)f, 0)})
#define DWORDS(f) ((__m512i)(u32x16){PB_TABLE_16((uint32_t)f, 0)})
#define QWORDS(f) ((__m512i)(u64x8){PB_TABLE_4((uint64_t)f, 0), PB_TABLE_4((uint64_t)f, 4)})
#define FLOATS(f) __builtin_convertvector((__v16si){PB_TABLE_16(f, 0)}, __m512)

PB_INLINE __mmask64 first_bytes(int64_t count) {
    return count >= 64 ? ~0ULL : count <= 0 ? 0 : (1ULL << count) - 1;
}

// Up to 64 bytes from `offset`, of a buffer of `size` bytes; zeros past its end. A masked-off byte
// cannot fault, so one body serves a main loop, where the mask folds away, and its tail.
PB_INLINE __m512i load_within(const void *buffer, int64_t offset, int64_t size) {
    const char *from = (const char *)buffer + offset;
    if (__builtin_constant_p(size - offset) && size - offset >= 64)
        return _mm512_loadu_si512(from);
    return _mm512_maskz_loadu_epi8(first_bytes(size - offset), from);
}

PB_INLINE void store_within(void *buffer, int64_t offset, int64_t size, __m512i bytes) {
    char *to = (char *)buffer + offset;
    if (__builtin_constant_p(size - offset) && size - offset >= 64)
        _mm512_storeu_si512(to, bytes);
    else
        _mm512_mask_storeu_epi8(to, first_bytes(size - offset), bytes);
}

// Repeating 4 to 32 bytes across a vector is done by the load unit, at no cost in shuffles.
PB_INLINE __m512i repeat_4_bytes(const void *from) {
    return _mm512_broadcastd_epi32(_mm_loadu_si32(from));
}

PB_INLINE __m512i repeat_8_bytes(const void *from) {
    return _mm512_broadcastq_epi64(_mm_loadl_epi64(from));
}

PB_INLINE __m512i repeat_16_bytes(const void *from) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128(from));
}

PB_INLINE __m512i repeat_32_bytes(const void *from) {
    return _mm512_broadcast_i64x4(_mm256_loadu_si256(from));
}

PB_INLINE __m512 repeat_half(uint16_t half) {
    return _mm512_cvtph_ps(_mm256_set1_epi16((short)half));
}

// 2^(e - 128), for the byte e in each lane. The second term wins where that is subnormal.
PB_INLINE __m512 scales_of_exponents(__m512i e) {
    const __m512i one = _mm512_set1_epi32(1);
    return _mm512_castsi512_ps(_mm512_max_epi32(_mm512_slli_epi32(_mm512_sub_epi32(e, one), 23),
                                                _mm512_slli_epi32(_mm512_add_epi32(e, one), 21)));
}

// 16 bytes, one in each dword, at byte `position` of it.
PB_INLINE __m512i spread_bytes(const void *from, int position) {
#define SOURCE(i) ((i) % 4 == position ? (i) / 4 : 0x80)
    return _mm512_shuffle_epi8(repeat_16_bytes(from), BYTES(SOURCE));
#undef SOURCE
}

PB_INLINE void store_scaled(float *y, __m512i integers, __m512 scale) {
    _mm512_storeu_ps(y, _mm512_cvtepi32_ps(integers) * scale);
}

// The 16 halves that start a vector, as floats.
PB_INLINE __m512 floats_of_low_words(__m512i words) {
    return _mm512_cvtph_ps(_mm512_castsi512_si256(words));
}

// Each byte becomes 0 if it is below `low`, 1 if it is below `high`, and otherwise 2.
PB_INLINE __m512i thresholds_reached(__m512i bytes, uint8_t low, uint8_t high) {
    const __mmask64 one = _mm512_cmpge_epu8_mask(bytes, _mm512_set1_epi8((char)low));
    const __mmask64 two = _mm512_cmpge_epu8_mask(bytes, _mm512_set1_epi8((char)high));
    return _mm512_mask_mov_epi8(_mm512_maskz_mov_epi8(one, _mm512_set1_epi8(1)), two,
                                _mm512_set1_epi8(2));
}

// A function, as the macro would be expanded 64 times in a table.
PB_INLINE int power_of_3(int k) {
    return POWER_OF_3(k);
}
