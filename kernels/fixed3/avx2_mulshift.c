// Multiply-shift, with a 16-bit lane for every trit.
//
// A byte is a fraction of 256, and its trits are that fraction's digits in base 3. Scalar code
// multiplies by 3 five times over, and each product waits for the last. Here each lane jumps
// straight to its own trit k, in two multiplies:
//
// 1. Times 256, the byte is a fraction of 2^16. Times 3^k as well, the first k trits overflow the
//    lane and are lost. One vpmullw does both.
// 2. Times 3, the next trit overflows. vpmulhuw keeps just that overflow.
//
// The trits 2 0 1 2 1 spell 178, and pack to ceil(256 x 178 / 243) = 188. Five lanes get that byte:
//
//     byte                        188     188     188     188     188
//     256 x 3^k                   256     768    2304    6912   20736
//     low half of the product   48128   13312   39936   54272   31744
//     high half of 3 x that         2       0       1       2       1
//
// It is exact because the packer rounded up by less than 1/256. Five triplings leave that excess
// below 243/256, so it never carries into a trit.
#include "loops/avx2_unpack.h"

// Each word of `sources` has a packed byte, and 3^k for the trit that it wants from that byte.
PB_INLINE __m256i trit_words(TritSources sources) {
    // The powers are constants, so this shift is done at compile time.
    const __m256i multipliers = (__m256i)((u16x16)sources.powers << 8);
    const __m256i fractions = multiply_words(sources.bytes, multipliers);
    return _mm256_mulhi_epu16(fractions, _mm256_set1_epi16(3));
}

// The bytes are shuffled to their trits' places first, so the trits need no interleaving after:
// two shuffles, four multiplies and a pack make 32 of them, ready to store.
PB_INLINE __m256i unpack_32_trits(const uint8_t *group, int phase) {
    const __m256i first = trit_words(trit_sources(group, phase, 0));
    const __m256i second = trit_words(trit_sources(group, phase, 1));
    return _mm256_packus_epi16(first, second);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_by_phases(unpack_32_trits, 1, in, out, n);
}
PB_EXPORT(unpack);
