// q4_0 with two's-complement nibbles. The scale stays d: storing d/16 would lose bits below 2^-10.
#include "q4_0/format.h"

static int value_of_nibble(int nibble) {
    return nibble < 8 ? nibble : nibble - 16;
}

static int nibble_of_value(int value) {
    return value < 0 ? value + 16 : value;
}

PB_DEFINE_FORMAT(Q4_FIELDS);
