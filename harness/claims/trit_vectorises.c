#include "claims/claim.h"

#define MULTIPLY_SHIFT(isa) "fixed3/unpack/" isa "_mulshift*"
// Plain base 3 by arithmetic: a table would show nothing about division.
#define DIVISION(isa) "base3/unpack/" isa "_!(*lut*|divide)"

// Returns multiply-shift's kernel, if this instruction set is a case.
static Timed try_isa(const Lab *lab, const char *isa, Finding *finding) {
    const Timed shift = lab_fastest(lab, "l1", MULTIPLY_SHIFT("%s"), isa);
    const Timed division = lab_fastest(lab, "l1", DIVISION("%s"), isa);
    const Timed scalar_shift = lab_fastest(lab, "l1", MULTIPLY_SHIFT("scalar"));
    const Timed scalar_division = lab_fastest(lab, "l1", DIVISION("scalar"));
    if (!shift.kernel || !division.kernel || !scalar_shift.kernel || !scalar_division.kernel) {
        finding_say(finding, "%s is left out: it lacks a kernel to compare.", isa);
        return (Timed){0};
    }
    const Outcome shift_gain =
        finding_compare(finding, DECIDES, isa, "shift over scalar", shift, scalar_shift);
    const Outcome division_gain =
        finding_compare(finding, DECIDES, isa, "division over scalar", division, scalar_division);
    finding_compare(finding, CONTEXT, isa, "shift over division", shift, division);
    if (shift_gain == UNCLEAR || division_gain == UNCLEAR) {
        finding_say(finding, "%s is left out: it is too noisy to tell.", isa);
        return (Timed){0};
    }
    const bool supports = shift_gain == FASTER && division_gain != FASTER;
    finding_case(finding, supports);
    finding_say(finding, "%s %s: multiply-shift %s (%s), and division %s (%s).", isa,
                supports ? "supports it" : "does not",
                shift_gain == FASTER ? "gains" : "does not gain",
                as_speedup(timed_speedup(shift, scalar_shift).value),
                division_gain == FASTER ? "gains" : "does not gain",
                as_speedup(timed_speedup(division, scalar_division).value));
    return shift;
}

static void correct_by(const Lab *lab, Timed shift, Finding *finding) {
    const char *isa = shift.kernel->isa;
    const Timed division = lab_fastest(lab, "l1", DIVISION("%s"), isa);
    finding_correct(finding,
                    "Division by a constant can be vectorised too, as a multiply by its "
                    "reciprocal. On %s, where multiply-shift is fastest, it is %s as fast as "
                    "division.",
                    isa, as_speedup(timed_speedup(shift, division).value));
}

static void test(const Lab *lab, Finding *finding) {
    finding->subject = "Each technique over its scalar form, and one over the other, in L1";
    finding_say(finding, "An instruction set supports the claim if multiply-shift gains over its "
                         "scalar form there, and division does not.");
    g_auto(GStrv) isas = lab_isas(lab, MULTIPLY_SHIFT("!(scalar)"));
    Timed fastest = {0};
    for (char **isa = isas; *isa; isa++) {
        const Timed shift = try_isa(lab, *isa, finding);
        if (shift.kernel && (!fastest.kernel || timed_speedup(shift, fastest).value > 1))
            fastest = shift;
    }
    if (fastest.kernel)
        correct_by(lab, fastest, finding);
    else
        finding_say(finding, "None here has clear timings of both.");
}

CLAIM(.order = 70, .id = "trit-vectorises", .source = &ternary_article,
      .statement = "Multiply-shift suits SIMD, and division does not",
      .kernels = "@(" MULTIPLY_SHIFT("*") "|" DIVISION("*") ")", .sizes = in_l1, .test = test);
