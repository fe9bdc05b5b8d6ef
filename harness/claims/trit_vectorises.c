#include "claims/claim.h"

#define MULTIPLY_SHIFT(isa) "fixed3/unpack/" isa "_mulshift*"
// Plain base 3 by arithmetic: a table would show nothing about division.
#define DIVISION(isa) "base3/unpack/" isa "_!(*lut*|divide)"

// On one ISA, the claim holds if multiply-shift gains over its scalar form and division does not.
static void try_isa(const Lab *lab, const char *isa, Finding *finding) {
    const Timed shift = lab_fastest(lab, "l1", MULTIPLY_SHIFT("%s"), isa);
    const Timed division = lab_fastest(lab, "l1", DIVISION("%s"), isa);
    const Timed scalar_shift = lab_fastest(lab, "l1", MULTIPLY_SHIFT("scalar"));
    const Timed scalar_division = lab_fastest(lab, "l1", DIVISION("scalar"));
    if (!shift.kernel || !division.kernel)
        return;
    const Outcome shift_gain =
        finding_compare(finding, DECIDES, isa, "shift/scalar", shift, scalar_shift);
    const Outcome division_gain =
        finding_compare(finding, DECIDES, isa, "division/scalar", division, scalar_division);
    finding_compare(finding, CONTEXT, isa, "shift/division", shift, division);
    if (shift_gain == UNCLEAR || division_gain == UNCLEAR)
        return;
    finding_case(finding, shift_gain == FASTER && division_gain != FASTER);
    finding_say(finding,
                "On %s, multiply-shift runs at %.2fx its scalar speed and division at %.2fx its "
                "own; between them, multiply-shift is %.2fx as fast.",
                isa, timed_speedup(shift, scalar_shift).value,
                timed_speedup(division, scalar_division).value,
                timed_speedup(shift, division).value);
}

static void test(const Lab *lab, Finding *finding) {
    finding->subject = "Each technique over its scalar form, and one over the other, in L1";
    g_auto(GStrv) isas = lab_isas(lab, MULTIPLY_SHIFT("!(scalar)"));
    for (char **isa = isas; *isa; isa++)
        try_isa(lab, *isa, finding);
    if (finding->ruling == UNTESTED)
        finding_say(finding, "It needs clear timings of both techniques, scalar and on one SIMD "
                             "instruction set, and there are none here.");
    const Timed shift = lab_fastest(lab, "l1", MULTIPLY_SHIFT("*"));
    const Timed division = lab_fastest(lab, "l1", DIVISION("*"));
    if (shift.kernel && division.kernel)
        finding_correct(finding,
                        "Division by a constant can be vectorised too, as a multiply by its "
                        "reciprocal. With each at its best here, multiply-shift is %.2fx as fast.",
                        timed_speedup(shift, division).value);
}

CLAIM(.order = 70, .id = "trit-vectorises", .source = &ternary_article,
      .statement = "Multiply-shift suits SIMD, and division does not",
      .kernels = "@(" MULTIPLY_SHIFT("*") "|" DIVISION("*") ")", .sizes = in_l1, .test = test);
