#include <arm_neon.h>

typedef int8x16_t Vector;
enum { PRODUCTS_PER_STEP = 8 };

static inline Vector multiply_add(Vector sums, Vector a, Vector b) {
    return vreinterpretq_s8_s16(vmlal_high_s8(vreinterpretq_s16_s8(sums), a, b));
}

#include "measure/ceilings/loops.h"
