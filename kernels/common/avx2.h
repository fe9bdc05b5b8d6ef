// Small helpers that AVX2 kernels share, whatever their format.
#pragma once

#include "common/export.h"

#include <immintrin.h>
#include <string.h>

typedef uint8_t u8x32 __attribute__((vector_size(32)));
typedef uint16_t u16x16 __attribute__((vector_size(32)));
typedef uint32_t u32x8 __attribute__((vector_size(32)));

// The vector whose element i is f(i).
#define BYTES(f) ((__m256i)(u8x32){PB_TABLE_32((uint8_t)f, 0)})
#define WORDS(f) ((__m256i)(u16x16){PB_TABLE_16((uint16_t)f, 0)})
#define DWORDS(f) ((__m256i)(u32x8){PB_TABLE_4((uint32_t)f, 0), PB_TABLE_4((uint32_t)f, 4)})
enum { ZERO_BYTE = 0x80 }; // as a shuffle index

// Stops the compiler from regrouping a chain of sums, which spills, or rebuilding a constant.
#define PIN(vector) __asm__("" : "+x"(vector))

PB_INLINE __m256i load_32(const void *from) {
    return _mm256_loadu_si256(from);
}

// Each repeat is a plain load: no shuffle port is used.
PB_INLINE __m256i repeat_16(const void *from) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

// A blend runs on any port, where vinserti128 has one.
PB_INLINE __m256i load_halves(const void *low, const void *high) {
    __m256i first = repeat_16(low), second = repeat_16(high);
    PIN(first);
    PIN(second);
    return _mm256_blend_epi32(first, second, 0xf0);
}

// Left to themselves, compilers turn a multiply by a constant into several shifts and adds.
PB_INLINE __m256i multiply_words(__m256i words, __m256i constants) {
    PIN(constants);
    return _mm256_mullo_epi16(words, constants);
}

PB_INLINE __m256i repeat_8(const void *from) {
    int64_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return _mm256_set1_epi64x(bytes);
}

PB_INLINE __m256i repeat_4(const void *from) {
    int32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return _mm256_set1_epi32(bytes);
}

// gcc builds a repeated constant in three instructions, which a row of one block feels. This loads
// it.
#ifdef __clang__
#define REPEAT_FROM_MEMORY(dword) _mm256_set1_epi32(dword)
#else
#define REPEAT_FROM_MEMORY(dword)                                                                  \
    ({                                                                                             \
        static const uint32_t stored = (dword);                                                    \
        __m256i repeated;                                                                          \
        __asm__("vpbroadcastd %1, %0" : "=x"(repeated) : "m"(stored));                             \
        repeated;                                                                                  \
    })
#endif

PB_INLINE uint16_t half_at(const void *from) {
    uint16_t half;
    memcpy(&half, from, sizeof half);
    return half;
}

PB_INLINE __m256 repeat_half(uint16_t half) {
    return _mm256_cvtph_ps(_mm_set1_epi16((short)half));
}

// Straight from memory, which is one operation; the three halves that come along are ignored.
PB_INLINE float leading_half(const void *block) {
    return _mm_cvtss_f32(_mm_cvtph_ps(_mm_loadl_epi64(block)));
}

PB_INLINE __m256i widen_8(const uint8_t *from) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

// clang would merge a constant shuffle with the load before it, into something slower.
PB_INLINE __m256i shuffle_loaded(__m256i loaded, __m256i sources) {
    PIN(loaded);
    PIN(sources);
    return _mm256_shuffle_epi8(loaded, sources);
}

PB_INLINE __m256i mask_bytes(__m256i bytes, uint8_t mask) {
    return _mm256_and_si256(bytes, _mm256_set1_epi8((char)mask));
}

PB_INLINE __m256i add_words(__m256i a, __m256i b) {
    return _mm256_add_epi16(a, b);
}

PB_INLINE __m256i add_dwords(__m256i a, __m256i b) {
    return _mm256_add_epi32(a, b);
}

// Adds to a running sum in the order written, so that the terms never wait in registers.
PB_INLINE void accumulate_words(__m256i *sum, __m256i words) {
    *sum = _mm256_add_epi16(*sum, words);
    PIN(*sum);
}

PB_INLINE __m256i sum_word_pairs(__m256i words) {
    return _mm256_madd_epi16(words, REPEAT_FROM_MEMORY(0x00010001));
}

PB_INLINE __m256 magnitudes_of(__m256 values) {
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0f), values);
}

PB_INLINE float sum_lanes(__m256 lanes) {
    __m128 sum = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
}

// The scales of eight blocks, which start them.
PB_INLINE __m128i gather_halves(const void *blocks, size_t block_bytes) {
    const char *at = blocks;
    if (block_bytes == 18) {
        // A load every 32 bytes finds two scales, each one word further on: ready to be blended.
        const __m256i first = _mm256_blend_epi32(load_32(at), load_32(at + 32), 0x22);
        const __m256i second = _mm256_blend_epi32(load_32(at + 64), load_32(at + 96), 0x88);
        const __m256i both = _mm256_blend_epi32(first, second, 0xcc);
        return _mm_blend_epi16(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1),
                               0xaa);
    }
    // The scalar units have time to spare.
    uint64_t fours[2] = {0};
    PB_UNROLL
    for (size_t j = 0; j < 8; j++)
        fours[j / 4] |= (uint64_t)half_at(at + block_bytes * j) << 16 * (j % 4);
    __asm__("" : "+r"(fours[0]), "+r"(fours[1]));
    return _mm_set_epi64x((long long)fours[1], (long long)fours[0]);
}

// 2^(e - 128), for the byte e in each lane. The second term wins where that is subnormal.
PB_INLINE __m256 scales_of_exponents(__m256i e) {
    const __m256i one = _mm256_set1_epi32(1);
    return _mm256_castsi256_ps(_mm256_max_epi32(_mm256_slli_epi32(_mm256_sub_epi32(e, one), 23),
                                                _mm256_slli_epi32(_mm256_add_epi32(e, one), 21)));
}

// The scale that starts a block, which is an fp16 or an exponent byte, in every lane.
PB_INLINE __m256 repeat_leading_scale(pb_scale_type type, const uint8_t *block) {
    return type == PB_SCALE_F16 ? repeat_half(half_at(block))
                                : scales_of_exponents(_mm256_set1_epi32(*block));
}

// Those of eight blocks, one in each lane.
PB_INLINE __m256 gather_leading_scales(pb_scale_type type, const uint8_t *blocks,
                                       size_t block_bytes) {
    if (type == PB_SCALE_F16)
        return _mm256_cvtph_ps(gather_halves(blocks, block_bytes));
    uint64_t eight = 0;
    PB_UNROLL
    for (size_t j = 0; j < 8; j++)
        eight |= (uint64_t)blocks[block_bytes * j] << 8 * j;
    __asm__("" : "+r"(eight));
    return scales_of_exponents(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)eight)));
}

// The 32 values that 16 bytes index: those of the low nibbles, and then those of the high ones.
PB_INLINE __m256i look_up_nibbles(const int8_t table[16], const uint8_t *bytes) {
    const __m256i nibbles = _mm256_srlv_epi64(repeat_16(bytes), _mm256_setr_epi64x(0, 0, 4, 4));
    return _mm256_shuffle_epi8(repeat_16(table), mask_bytes(nibbles, 0x0f));
}

// vpmaddubsw wants one side unsigned, so the weights' signs move to the activations, which are
// never -128. A pair of products is then at most 2 x 128 x 127, which just escapes saturation.
PB_INLINE __m256i signed_products(__m256i weights, __m256i activations) {
    return _mm256_maddubs_epi16(_mm256_abs_epi8(weights), _mm256_sign_epi8(activations, weights));
}

// The four values of a 2-bit code, for vpermilps, which reads only the low two bits of each index.
PB_INLINE __m256 scaled_codes(uint16_t d) {
    return _mm256_mul_ps(repeat_half(d), _mm256_setr_ps(-1, 0, 1, 2, -1, 0, 1, 2));
}

// Quarter j of each lane as the top bytes of eight dwords, which makes them 2^24 times their
// signed values, and so needs no sign extension.
PB_INLINE __m256i quarter_as_top_bytes(__m256i bytes, int j) {
#define SOURCE(i) ((i) % 4 == 3 ? 4 * j + (i) % 16 / 4 : ZERO_BYTE)
    return _mm256_shuffle_epi8(bytes, BYTES(SOURCE));
#undef SOURCE
}

// The same for the first or second half of 16 bytes that are repeated in both lanes.
PB_INLINE __m256i half_as_top_bytes(__m256i repeated, int half) {
#define SOURCE(i) ((i) % 4 == 3 ? 8 * half + (i) / 4 : ZERO_BYTE)
    return _mm256_shuffle_epi8(repeated, BYTES(SOURCE));
#undef SOURCE
}

PB_INLINE void store_scaled(float *y, __m256i integers, __m256 scale) {
    _mm256_storeu_ps(y, _mm256_mul_ps(_mm256_cvtepi32_ps(integers), scale));
}

// Lane j of the result combines all of vectors[j], dword by dword. Blends do half of the moving.
PB_INLINE __m256i combine_each(const __m256i vectors[8], __m256i (*combine)(__m256i, __m256i)) {
    __m256i pairs[4], fours[2];
    PB_UNROLL
    for (int i = 0; i < 4; i++) {
        const __m256i a = vectors[2 * i], b = vectors[2 * i + 1];
        pairs[i] = combine(_mm256_blend_epi32(a, b, 0xcc), _mm256_alignr_epi8(b, a, 8));
    }
    PB_UNROLL
    for (int i = 0; i < 2; i++) {
        const __m256 a = _mm256_castsi256_ps(pairs[2 * i]),
                     b = _mm256_castsi256_ps(pairs[2 * i + 1]);
        fours[i] = combine(_mm256_castps_si256(_mm256_shuffle_ps(a, b, 0x88)),
                           _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0xdd)));
    }
    return combine(_mm256_blend_epi32(fours[0], fours[1], 0xf0),
                   _mm256_permute2x128_si256(fours[0], fours[1], 0x21));
}

// Far enough ahead to cover DRAM's latency at a core's bandwidth. A prefetch cannot fault.
enum { PREFETCH_DISTANCE = 2048 };

PB_INLINE void prefetch_ahead(const void *at, size_t bytes) {
    PB_UNROLL
    for (size_t line = 0; line < bytes; line += 64)
        __builtin_prefetch((const void *)((uintptr_t)at + PREFETCH_DISTANCE + line));
}
