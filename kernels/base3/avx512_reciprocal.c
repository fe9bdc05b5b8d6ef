// Division by reciprocal, with no table. A byte times ceil(2^16 / 243) is its fraction of 243, too
// large by at most 242 x 0.31, which is less than the 269 between neighbours. From there it is
// multiply-shift, and all the constants fold into the one multiply that fixed3 needs too:
//
//     the byte 196, trits 2 1 0 2 1      trit 0   trit 1   trit 2   trit 3   trit 4
//     times 270 x 3^k, modulo 2^16        52920    27688    17528    52584    26680
//     times 3, the high half                  2        1        0        2        1
//
// The fetch fills both halves of a word with the byte, which makes it 257 times the byte. 257 is
// odd, so it has an inverse modulo 2^16, and that folds in too. No mask is needed.
#include "loops/avx512_fractions.h"
#include "loops/avx512_stream.h"

enum { RECIPROCAL = (65536 + 242) / 243, INVERSE_OF_257 = 65536 - 255 };

// Word i becomes what is left of its fraction when trit `first` + 2 i is next.
PB_INLINE __m512i fractions_before(__m512i packed, int first) {
#define TRIT(word) (first + 2 * (word))
#define SOURCE(i) (TRIT((i) / 2) / 5)
#define MULTIPLIER(i) ((unsigned)power_of_3(TRIT(i) % 5) * RECIPROCAL * INVERSE_OF_257)
    return _mm512_mullo_epi16(_mm512_permutexvar_epi8(BYTES(SOURCE), packed), WORDS(MULTIPLIER));
}

PB_INLINE void unpack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    store_fraction_trits(fractions_before, load_within(in, 0, (n + 4) / 5), out, n);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_stream(unpack_step, in, out, n);
}
PB_EXPORT(unpack);
