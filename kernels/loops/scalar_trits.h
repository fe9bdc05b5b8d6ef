// The loops of kernels that handle one block of trits at a time, and the tails of those that do
// not.
#pragma once

#include "common/export.h"

#include <string.h>

// Converts one whole block: packed bytes to trits, or trits to packed bytes.
typedef void trit_step(const uint8_t *restrict from, uint8_t *restrict to);

enum { MAX_BLOCK_TRITS = 10 };

// Vectorisers give up on stores five bytes apart. So an auto build unpacks whole chunks into an
// array of first four trits and one of fifth trits, and then interleaves those. Returns the blocks
// done.
PB_INLINE int64_t unpack_in_two_passes(trit_step *step, const uint8_t *restrict in,
                                       uint8_t *restrict out, int64_t blocks) {
    enum { CHUNK = 64 };
    int64_t done = 0;
    for (; done + CHUNK <= blocks; done += CHUNK) {
        uint32_t first_four[CHUNK];
        uint8_t fifth[CHUNK];
#pragma GCC unroll 1
        for (int i = 0; i < CHUNK; i++) {
            uint8_t t[5];
            step(in + done + i, t);
            first_four[i] = (uint16_t)(t[0] | t[1] << 8) | (uint32_t)(uint16_t)(t[2] | t[3] << 8)
                                                               << 16;
            fifth[i] = t[4];
        }
#pragma GCC unroll 8
        for (int i = 0; i < CHUNK; i++) {
            memcpy(out + 5 * (done + i), &first_four[i], 4);
            out[5 * (done + i) + 4] = fifth[i];
        }
    }
    return done;
}

// A block is `bytes` bytes of five trits' worth each.
PB_INLINE void unpack_blocks(trit_step *step, int bytes, const uint8_t *restrict in,
                             uint8_t *restrict out, int64_t n) {
    const int trits = 5 * bytes;
    const int64_t blocks = n / trits;
    const bool vectorised = PB_ENABLED(PB_AUTO) && bytes == 1;
    for (int64_t i = vectorised ? unpack_in_two_passes(step, in, out, blocks) : 0; i < blocks; i++)
        step(in + bytes * i, out + trits * i);
    if (n % trits) {
        uint8_t last[MAX_BLOCK_TRITS];
        step(in + bytes * blocks, last);
        for (int k = 0; k < n % trits; k++)
            out[trits * blocks + k] = last[k];
    }
}

PB_INLINE void pack_blocks(trit_step *step, int bytes, const uint8_t *restrict in,
                           uint8_t *restrict out, int64_t n) {
    const int trits = 5 * bytes;
    const int64_t blocks = n / trits;
    for (int64_t i = 0; i < blocks; i++)
        step(in + trits * i, out + bytes * i);
    if (n % trits) {
        uint8_t last[MAX_BLOCK_TRITS] = {0};
        for (int k = 0; k < n % trits; k++)
            last[k] = in[trits * blocks + k];
        step(last, out + bytes * blocks);
    }
}

// Unpacks through a table of each byte's trits, padded to eight: one load and one store a byte.
// Each store's padding is overwritten by the next, so the last bytes store only what is theirs.
PB_INLINE void unpack_by_table(const uint8_t table[256][8], const uint8_t *restrict in,
                               uint8_t *restrict out, int64_t n) {
    const int64_t wide_stores = n < 8 ? 0 : (n - 3) / 5;
#pragma GCC unroll 4
    for (int64_t i = 0; i < wide_stores; i++)
        memcpy(out + 5 * i, table[in[i]], 8);
    for (int64_t i = 5 * wide_stores; i < n; i++)
        out[i] = table[in[i / 5]][i % 5];
}
