#include "claims/cast.h"
#include "claims/claim.h"

static void test(const Lab *lab, Finding *finding) {
    finding->subject = "Cast over bias, in L1";
    g_auto(GStrv) isas = lab_isas(lab, BIAS_AND_CAST_ON_CPU);
    for (char **isa = isas; *isa; isa++)
        for (const char *const *op = cast_ops; *op; op++)
            finding_compare(finding, DECIDES, *isa, *op,
                            lab_fastest(lab, "l1", CAST_KERNEL, *op, *isa),
                            lab_fastest(lab, "l1", BIAS_KERNEL, *op, *isa));
    finding_rule_on_speed(finding);
    correct_cast_speed(finding, "machine", "ops and instruction sets");
}

CLAIM(.order = 140, .id = "q4-faster-cpu", .source = &cast_article,
      .statement = "The cast is faster on CPUs", .kernels = BIAS_AND_CAST_ON_CPU, .sizes = in_l1,
      .test = test);
