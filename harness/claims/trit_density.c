#include "claims/claim.h"
#include "claims/trits.h"

#include <math.h>

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    const double bits = ceil(log2(GROUPS)) / (double)GROUP_TRITS, percent = 100 * log2(3) / bits;
    finding_case(finding, bits == 8.0 / (double)GROUP_TRITS && fabs(percent - 99.06) < 0.005);
    finding_say(finding, "Five trits take %.1f bits each, and a trit holds %.4f: that is %.2f%%.",
                bits, log2(3), percent);
    finding_correct(finding, "Five trits in a byte are %.2f%% efficient.", percent);
}

CLAIM(.order = 10, .id = "trit-density", .source = &ternary_article,
      .statement = "1.6 bits a trit is 99.06% efficient", .test = test);
