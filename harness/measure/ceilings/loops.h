// The loops that bound a kernel's speed. The including file defines a Vector type and
// multiply_add(sums, a, b), the cheapest way that its ISA has to accumulate products of bytes.
#pragma once

#include "measure/ceiling.h"

#include <common/export.h>
#include <string.h>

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
            sums[i] = multiply_add(sums[i], a, b);
            OPAQUE(sums[i]);
        }
    }
}

const CeilingLoops PB_JOIN(ceiling_loops_, PB_ISA) = {PB_COMPILED_FEATURES, read_all, fill_all,
                                                      multiply_all};
