// The AVX2 unpack loop of the trit formats. It works in groups: 32 packed bytes hold 160 trits,
// which fill five vectors. Each of the five is a phase, with shuffles and multipliers of its own.
#pragma once

#include "common/avx2.h"

enum { UNPACK_GROUP_BYTES = 32, UNPACK_GROUP_TRITS = 160, UNPACK_MOST_GROUPS = 4 };

// Returns trits 32 * phase to 32 * phase + 31 of a group, one to a byte. It reads only that group.
typedef __m256i avx2_unpack_step(const uint8_t *group, int phase);

// Where to load the eight bytes that hold a phase's trits, without passing the group's end.
PB_INLINE int phase_start(int phase) {
    return phase == 4 ? 24 : 32 * phase / 5;
}

// For formats with five trits to a byte: where each of 16 trits is to be found, a trit to a word.
typedef struct {
    __m256i bytes;  // the byte that holds the trit
    __m256i powers; // 3^k, if it is trit k of that byte
} TritSources;

// vpackuswb takes eight words from each operand in turn. So operand 0 gets trits 0 to 7 and 16 to
// 23 of the phase, operand 1 gets the others, and packing the two leaves all 32 in order.
PB_INLINE TritSources trit_sources(const uint8_t *group, int phase, int operand) {
    const int start = phase_start(phase);
#define TRIT(word) (32 * phase + (word) / 8 * 16 + 8 * operand + (word) % 8)
#define SOURCE(i) ((i) % 2 ? ZERO_BYTE : TRIT((i) / 2) / 5 - start)
#define POWER(word) POWER_OF_3(TRIT(word) % 5)
    return (TritSources){shuffle_loaded(repeat_8(group + start), BYTES(SOURCE)), WORDS(POWER)};
#undef TRIT
#undef SOURCE
#undef POWER
}

// All five phases' constants would not fit in registers, so each phase does several groups.
PB_INLINE void unpack_groups(avx2_unpack_step *step, const uint8_t *in, uint8_t *out, int groups) {
    PB_UNROLL
    for (int phase = 0; phase < 5; phase++) {
        PB_UNROLL
        for (int g = 0; g < UNPACK_MOST_GROUPS; g++)
            if (g < groups)
                _mm256_storeu_si256((void *)(out + UNPACK_GROUP_TRITS * g + 32 * phase),
                                    step(in + UNPACK_GROUP_BYTES * g, phase));
    }
}

// A last, partial group goes through buffers, so that nothing outside the caller's arrays is
// touched. A block is `block_bytes` bytes of five trits' worth each.
PB_INLINE void unpack_by_phases(avx2_unpack_step *step, int block_bytes, const uint8_t *in,
                                uint8_t *out, int64_t n) {
    enum {
        ROUND_BYTES = UNPACK_MOST_GROUPS * UNPACK_GROUP_BYTES,
        ROUND_TRITS = UNPACK_MOST_GROUPS * UNPACK_GROUP_TRITS
    };
    for (; n >= ROUND_TRITS; n -= ROUND_TRITS, in += ROUND_BYTES, out += ROUND_TRITS)
        unpack_groups(step, in, out, UNPACK_MOST_GROUPS);
    for (; n >= UNPACK_GROUP_TRITS;
         n -= UNPACK_GROUP_TRITS, in += UNPACK_GROUP_BYTES, out += UNPACK_GROUP_TRITS)
        unpack_groups(step, in, out, 1);
    if (n > 0) {
        uint8_t last_in[UNPACK_GROUP_BYTES] = {0}, last_out[UNPACK_GROUP_TRITS];
        const int block_trits = 5 * block_bytes;
        memcpy(last_in, in, (size_t)((n + block_trits - 1) / block_trits * block_bytes));
        unpack_groups(step, last_in, last_out, 1);
        memcpy(out, last_out, (size_t)n);
    }
}
