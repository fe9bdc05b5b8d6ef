// Two trits in each 16-bit lane. A word times 9^k wraps round to drop 2k trits, and the high half
// of 9 times the rest is the next two as one digit, 0 to 8. With ten trits to a word, no pair
// straddles two words, which is what fixed3 lacks. The packer rounded up by less than 1 / 2^16, and
// 3^10 / 2^16 < 1, so the excess never reaches a trit.
#include "loops/avx2_unpack.h"

// One table gives both trits: entry d is d / 3, and entry -d modulo 16 is d % 3. They meet at 0 and
// 8, where they agree. Times 0x0f01, a digit becomes both indices, since 15 d is -d modulo 16.
PB_INLINE __m256i split_digits(__m256i digits) {
#define TRIT(i) ((i) % 16 <= 8 ? (i) % 16 / 3 : (16 - (i) % 16) % 3)
    return _mm256_shuffle_epi8(BYTES(TRIT), multiply_words(digits, _mm256_set1_epi16(0x0f01)));
}

PB_INLINE __m256i unpack_32_trits(const uint8_t *group, int phase) {
    const int start = phase_start(phase) / 2 * 2;
#define PAIR(word) (16 * phase + (word))
#define SOURCE(i) (PAIR((i) / 2) / 5 * 2 + (i) % 2 - start)
#define MULTIPLIER(word) POWER_OF_3(PAIR(word) % 5 * 2)
    const __m256i words = shuffle_loaded(repeat_8(group + start), BYTES(SOURCE));
    const __m256i fractions = _mm256_mullo_epi16(words, WORDS(MULTIPLIER));
    return split_digits(_mm256_mulhi_epu16(fractions, _mm256_set1_epi16(9)));
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_by_phases(unpack_32_trits, 2, in, out, n);
}
PB_EXPORT(unpack);
