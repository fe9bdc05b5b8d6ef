#include <arm_neon.h>

typedef int8x16_t Vector;
enum { PRODUCTS_PER_STEP = 16 };

static inline Vector multiply_add(Vector sums, Vector a, Vector b) {
    return vreinterpretq_s8_s32(vdotq_s32(vreinterpretq_s32_s8(sums), a, b));
}

#include "measure/ceilings/loops.h"
