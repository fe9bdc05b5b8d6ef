// Multiply-high: 16-bit fractions are the width of the vector multiplier, whose low half skips to a
// trit and whose high half reads it. Exact as the scalar chain is: the products are the same.
#include "loops/avx512_fractions.h"
#include "loops/avx512_stream.h"

// Word i becomes what is left of its fraction when trit `first` + 2 i is next.
PB_INLINE __m512i fractions_before(__m512i packed, int first) {
#define TRIT(word) (first + 2 * (word))
#define SOURCE(i) (TRIT((i) / 2) / 10 * 2 + (i) % 2)
#define POWER(i) power_of_3(TRIT(i) % 10)
    return _mm512_mullo_epi16(_mm512_permutexvar_epi8(BYTES(SOURCE), packed), WORDS(POWER));
}

PB_INLINE void unpack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    store_fraction_trits(fractions_before, load_within(in, 0, (n + 9) / 10 * 2), out, n);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_stream(unpack_step, in, out, n);
}
PB_EXPORT(unpack);
