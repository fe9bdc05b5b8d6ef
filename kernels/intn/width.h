// Which of the fourteen formats this folder is being built for: BITS wide, and CAST or biased.
#pragma once

#include "common/export.h"

#define INTN_PAIR(n) INTN_int##n##_bias = 2 * (n), INTN_int##n##_cast
enum {
    INTN_PAIR(1),
    INTN_PAIR(2),
    INTN_PAIR(3),
    INTN_PAIR(4),
    INTN_PAIR(5),
    INTN_PAIR(6),
    INTN_PAIR(7)
};
enum { BITS = PB_JOIN(INTN_, PB_FORMAT) / 2, CAST = PB_JOIN(INTN_, PB_FORMAT) % 2 };
