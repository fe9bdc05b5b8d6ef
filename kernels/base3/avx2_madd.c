// Packs by multiply-adds with the powers of 3. Each five trits are spread over eight bytes, where
// one vpmaddubsw weighs them and adds pairs, and two more add up the rest:
//
//     trits        2    0    1    2    1    0    0    0
//     weights     81   27    9    3    1    0    0    0
//     pairs          162        15        1         0
//     fours               177                  1
//     the byte                      178
//
// No sum exceeds 242, so narrowing to bytes between the rounds loses nothing.
#include "loops/avx2_pack.h"

PB_INLINE __m256i pack_16_bytes(const uint8_t *group, int first) {
    return add_neighbours(
        add_neighbours(weighted_pairs(group, first), weighted_pairs(group, first + 1)),
        add_neighbours(weighted_pairs(group, first + 2), weighted_pairs(group, first + 3)));
}

static void pack(const void *in, void *out, int64_t n) {
    pack_by_groups(pack_16_bytes, in, out, n);
}
PB_EXPORT(pack);
