// The AVX2 unpack loop of the trit formats. The including file defines trit_vector(in, phase), the
// 32 trits from number 32 * phase on. After five phases the pattern repeats, 32 bytes further on.
#pragma once

#include "common/avx2.h"

enum { GROUP_BYTES = 32, GROUP_TRITS = 160, MOST_GROUPS = 4 };

// Where to load the eight bytes that hold a phase's trits, without passing the group's end.
#define PHASE_START(phase) ((phase) == 4 ? 24 : 32 * (phase) / 5)

PB_INLINE __m256i trit_vector(const uint8_t *in, int phase);

// All five phases' constants would not fit in registers, so each phase does several groups.
PB_INLINE void unpack_groups(const uint8_t *in, uint8_t *out, int groups) {
    PB_UNROLL
    for (int phase = 0; phase < 5; phase++) {
        PB_UNROLL
        for (int g = 0; g < MOST_GROUPS; g++)
            if (g < groups)
                _mm256_storeu_si256((void *)(out + GROUP_TRITS * g + 32 * phase),
                                    trit_vector(in + GROUP_BYTES * g, phase));
    }
}

static void unpack(const void *packed, void *trits, int64_t n) {
    const uint8_t *in = packed;
    uint8_t *out = trits;
    for (; n >= MOST_GROUPS * GROUP_TRITS; n -= MOST_GROUPS * GROUP_TRITS,
                                           in += MOST_GROUPS * GROUP_BYTES,
                                           out += MOST_GROUPS * GROUP_TRITS)
        unpack_groups(in, out, MOST_GROUPS);
    for (; n >= GROUP_TRITS; n -= GROUP_TRITS, in += GROUP_BYTES, out += GROUP_TRITS)
        unpack_groups(in, out, 1);
    if (n > 0) {
        uint8_t last_in[GROUP_BYTES] = {0}, last_out[GROUP_TRITS];
        memcpy(last_in, in, pb_packed_bytes(&PB_THIS_FORMAT, n));
        unpack_groups(last_in, last_out, 1);
        memcpy(out, last_out, (size_t)n);
    }
}
PB_EXPORT(unpack);
