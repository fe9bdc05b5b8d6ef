// A row to each 32-bit lane. Four codes of each of 16 rows cost one gf2p8affineqb and one vpdpbusd;
// the repack only moves bits.
#include "q1_0/avx512_steps.h"

enum { FIELDS = 8 };

// Twice bit k: the next row of the matrix makes the next bit of the result.
PB_INLINE __m512i codes_of(__m512i dwords, int k) {
    return transform_bits(dwords, _mm512_set1_epi64((int64_t)(field_matrix(k, 1) >> 8)));
}

#include "q2_0/avx512_tile.h"
