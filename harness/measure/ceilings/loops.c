// The loops that bound a kernel's speed. This file is built for each SIMD ISA.
#include "measure/ceiling.h"

#include <common/export.h>
#include <string.h>

// MULTIPLY_ADD is the cheapest way that the ISA has to accumulate products of bytes.
#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif
#if defined(PB_ISA_avx2)
typedef __m256i Vector;
enum { PRODUCTS_PER_STEP = 32 };
#define MULTIPLY_ADD(sums, a, b) _mm256_add_epi16(sums, _mm256_maddubs_epi16(a, b))
#elif defined(PB_ISA_avx2vnni)
typedef __m256i Vector;
enum { PRODUCTS_PER_STEP = 32 };
#define MULTIPLY_ADD _mm256_dpbusd_avx_epi32
#elif defined(PB_ISA_avx512bw)
typedef __m512i Vector;
enum { PRODUCTS_PER_STEP = 64 };
#define MULTIPLY_ADD(sums, a, b) _mm512_add_epi16(sums, _mm512_maddubs_epi16(a, b))
#elif defined(PB_ISA_avx512)
typedef __m512i Vector;
enum { PRODUCTS_PER_STEP = 64 };
#define MULTIPLY_ADD _mm512_dpbusd_epi32
#elif defined(PB_ISA_neon)
typedef int8x16_t Vector;
enum { PRODUCTS_PER_STEP = 8 };
#define MULTIPLY_ADD(sums, a, b) (Vector) vmlal_high_s8((int16x8_t)(sums), a, b)
#elif defined(PB_ISA_neondot)
typedef int8x16_t Vector;
enum { PRODUCTS_PER_STEP = 16 };
#define MULTIPLY_ADD(sums, a, b) (Vector) vdotq_s32((int32x4_t)(sums), a, b)
#elif defined(PB_ISA_neoni8mm)
typedef int8x16_t Vector;
enum { PRODUCTS_PER_STEP = 32 };
#define MULTIPLY_ADD(sums, a, b) (Vector) vmmlaq_s32((int32x4_t)(sums), a, b)
#else
#error "say how this ISA multiplies bytes"
#endif

// The compiler must produce the value, and may assume nothing about it afterwards.
#ifdef __aarch64__
#define OPAQUE(vector) __asm__ volatile("" : "+w"(vector))
#else
#define OPAQUE(vector) __asm__ volatile("" : "+v"(vector))
#endif

enum { STEP = 8 * sizeof(Vector), CHAINS = 12 };

static void read_all(const void *input, size_t bytes) {
    const char *at = input;
    for (const char *end = at + bytes / STEP * STEP; at < end; at += STEP) {
        PB_UNROLL
        for (size_t i = 0; i < STEP; i += sizeof(Vector)) {
            Vector loaded;
            memcpy(&loaded, at + i, sizeof loaded);
            OPAQUE(loaded);
        }
    }
}

static void fill_all(void *output, size_t bytes) {
    Vector filler = {1};
    OPAQUE(filler);
    char *at = output;
    for (const char *end = at + bytes / STEP * STEP; at < end; at += STEP) {
        PB_UNROLL
        for (size_t i = 0; i < STEP; i += sizeof(Vector))
            memcpy(at + i, &filler, sizeof filler);
    }
    memset(at, 1, bytes % STEP);
}

static void multiply_all(int64_t products) {
    Vector sums[CHAINS] = {0}, a = {0}, b = {0};
    OPAQUE(b);
    for (; products > 0; products -= CHAINS * PRODUCTS_PER_STEP) {
        PB_UNROLL
        for (int i = 0; i < CHAINS; i++) {
            OPAQUE(a);
            sums[i] = MULTIPLY_ADD(sums[i], a, b);
            OPAQUE(sums[i]);
        }
    }
}

const CeilingLoops PB_JOIN(ceiling_loops_, PB_ISA) = {PB_COMPILED_FEATURES, read_all, fill_all,
                                                      multiply_all};
