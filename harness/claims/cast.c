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

void rule_on_cast_speed(const Lab *lab, const char *pattern, Finding *finding) {
    finding->subject = "Cast over bias, in L1";
    g_auto(GStrv) isas = lab_isas(lab, pattern);
    for (char **isa = isas; *isa; isa++)
        for (const char *const *op = cast_ops; *op; op++)
            finding_compare(finding, DECIDES, *isa, *op,
                            lab_fastest(lab, "l1", CAST_KERNEL, *op, *isa),
                            lab_fastest(lab, "l1", BIAS_KERNEL, *op, *isa));
    finding_rule_on_speed(finding);
    finding_correct(finding,
                    finding->ruling == FAILS
                        ? "On this machine the cast is no faster than subtracting the bias."
                        : "The cast is faster for some ops and instruction sets, and not "
                          "for others: measure the loop that you will ship.");
}
