// Division by reciprocal: a byte times ceil(2^16 / 243) is its fraction of 243, too large by at
// most 242 x 0.31, which is less than the 269 between neighbours. From there it is multiply-shift,
// and the reciprocal folds into a multiply that fixed3 needs too, so plain base 3 costs nothing
// extra.
#include "loops/avx2_unpack.h"

enum { RECIPROCAL = (65536 + 242) / 243 };

// Times 3^k, the fraction wraps round to drop its first k trits. The high half of 3 times the rest
// is trit k. The multipliers are constants, worked out at compile time.
PB_INLINE __m256i trit_words(TritSources sources) {
    const __m256i multipliers = (__m256i)((u16x16)sources.powers * (uint16_t)RECIPROCAL);
    return _mm256_mulhi_epu16(multiply_words(sources.bytes, multipliers), _mm256_set1_epi16(3));
}

PB_INLINE __m256i unpack_32_trits(const uint8_t *group, int phase) {
    return _mm256_packus_epi16(trit_words(trit_sources(group, phase, 0)),
                               trit_words(trit_sources(group, phase, 1)));
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_by_phases(unpack_32_trits, 1, in, out, n);
}
PB_EXPORT(unpack);
