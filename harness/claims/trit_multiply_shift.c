#include "claims/claim.h"
#include "claims/trits.h"

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    const int passed = count_round_trips(pack_rounding_up);
    finding_case(finding, passed == GROUPS);
    finding_say(finding, "Packed as ceil(256 v / 243), %d of %d groups come back.", passed, GROUPS);
    finding_correct(finding, "It extracts only %d of the groups.", passed);
}

CLAIM(.order = 40, .id = "trit-multiply-shift", .source = &ternary_article,
      .statement = "Multiplying by 3 and shifting extracts the trits", .test = test);
