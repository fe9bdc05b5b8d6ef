#include "claims/cast.h"
#include "claims/claim.h"

static void test(const Lab *lab, Finding *finding) {
    rule_on_cast_speed(lab, BIAS_AND_CAST_ON_CPU, finding);
}

CLAIM(.order = 140, .id = "q4-faster-cpu", .source = &cast_article,
      .statement = "The cast is faster on CPUs", .kernels = BIAS_AND_CAST_ON_CPU, .sizes = in_l1,
      .test = test);
