#include <immintrin.h>

typedef __m512i Vector;
enum { PRODUCTS_PER_STEP = 64 };

static inline Vector multiply_add(Vector sums, Vector a, Vector b) {
    return _mm512_add_epi16(sums, _mm512_maddubs_epi16(a, b));
}

#include "measure/ceilings/loops.h"
