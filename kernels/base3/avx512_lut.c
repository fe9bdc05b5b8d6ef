// No division: a 256-byte table, held in four registers, gives a byte's last four trits, and two
// comparisons give its first. Packing weighs trits by their place values with vpdpbusd.
#define NUMBER_OF_BYTE(byte) (byte)
#define BYTE_OF_NUMBER(number) (number)

#include "base3/avx512_loops.h"
