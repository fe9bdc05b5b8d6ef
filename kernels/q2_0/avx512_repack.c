// A row to each 32-bit lane. Four codes of each of 16 rows cost one field extraction and one
// vpdpbusd; the repack only moves bits.
#include "q2_0/avx512_steps.h"

enum { FIELDS = 4 };

PB_INLINE __m512i codes_of(__m512i dwords, int k) {
    return field(dwords, 2 * k, 2);
}

#include "q2_0/avx512_tile.h"
