#include <immintrin.h>

typedef __m256i Vector;
enum { PRODUCTS_PER_STEP = 32 };

static inline Vector multiply_add(Vector sums, Vector a, Vector b) {
    return _mm256_add_epi16(sums, _mm256_maddubs_epi16(a, b));
}

#include "measure/ceilings/loops.h"
