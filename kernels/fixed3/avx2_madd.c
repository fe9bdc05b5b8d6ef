// Packs as base3 does: one vpmaddubsw weighs five trits by the powers of 3, and two more add them
// up to a number of at most 242. Two further multiplies scale that number by 256/243, rounding up.
#include "loops/avx2_pack.h"

// Two pieces' trits, weighed and summed in fours.
PB_INLINE __m256i weighted_fours(const uint8_t *group, int piece) {
    return add_neighbours(weighted_pairs(group, piece), weighted_pairs(group, piece + 1));
}

PB_INLINE __m256i pack_16_bytes(const uint8_t *group, int first) {
    const __m256i numbers =
        add_neighbours(weighted_fours(group, first), weighted_fours(group, first + 2));
    return fixed3_from_number_words(numbers);
}

static void pack(const void *in, void *out, int64_t n) {
    pack_by_groups(pack_16_bytes, in, out, n);
}
PB_EXPORT(pack);
