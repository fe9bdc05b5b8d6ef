#include "claims/cast.h"

const char *const cast_ops[] = {"dequant", "dot", NULL};

int cast_round_trip(int value, int bits, int factor) {
    return (int8_t)((uint8_t)(value * factor) & 0xff << (8 - bits));
}

int count_cast_survivors(int bits, int factor) {
    int count = 0;
    for (int value = -(1 << (bits - 1)); value < 1 << (bits - 1); value++)
        count += cast_round_trip(value, bits, factor) == value * factor;
    return count;
}

void correct_cast_speed(Finding *finding, const char *hardware, const char *cases) {
    if (finding->ruling == FAILS)
        finding_correct(finding, "On this %s the cast is no faster than subtracting the bias.",
                        hardware);
    else
        finding_correct(finding,
                        "The cast is faster for some %s, and not for others: measure the loop "
                        "that you will ship.",
                        cases);
}
