// Multiply-shift with no table. x86 cannot multiply bytes, so each output fetches its fraction into
// a word and multiplies it by 256 x 3^k. That moves it to the top of the word, where it wraps
// exactly as it would in a byte, and skips k trits. The high half of 3 times the result is trit k.
#include "loops/avx512_fractions.h"
#include "loops/avx512_stream.h"

// Word i becomes what is left of its fraction when trit `first` + 2 i is next.
PB_INLINE __m512i fractions_before(__m512i packed, int first) {
#define TRIT(word) (first + 2 * (word))
#define SOURCE(i) (TRIT((i) / 2) / 5)
#define POWER(i) (power_of_3(TRIT(i) % 5) << 8)
    return _mm512_mullo_epi16(_mm512_permutexvar_epi8(BYTES(SOURCE), packed), WORDS(POWER));
}

PB_INLINE void unpack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    store_fraction_trits(fractions_before, load_within(in, 0, (n + 4) / 5), out, n);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_stream(unpack_step, in, out, n);
}
PB_EXPORT(unpack);
