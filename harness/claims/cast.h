// What the experiments on the bit cast share.
#pragma once

#include "claims/finding.h"

#define BIAS_AND_CAST_OF(ops, isas) "@(q4_0|q4_cast)/" ops "/" isas "_@(bias|cast)*"
#define BIAS_AND_CAST_ON_CPU BIAS_AND_CAST_OF("@(dequant|dot)", "!(cuda*)")
// Of an op and an ISA.
#define BIAS_KERNEL "q4_0/%s/%s_bias*"
#define CAST_KERNEL "q4_cast/%s/%s_cast*"

extern const char *const cast_ops[3]; // ends with NULL

// Stores value x factor, keeps the top `bits` bits of that byte, and reads it as signed.
int cast_round_trip(int value, int bits, int factor);
// For how many of the signed `bits`-bit values that gives back value x factor.
int count_cast_survivors(int bits, int factor);

// What to say instead of "the cast is faster", once that has been ruled on.
void correct_cast_speed(Finding *finding, const char *hardware, const char *cases);
