#include "claims/claim.h"
#include "claims/trits.h"

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    const int group = group_of_trits((const int8_t[]){2, 1, 0, 2, 1});
    int8_t read[GROUP_TRITS];
    trits_of_group(multiply_shift((uint8_t)group), read);
    finding_case(finding, group == 196);
    finding_say(finding,
                "In plain base 3 it is %d. Multiply-shift needs another byte, %d: it reads %d as "
                "[%d,%d,%d,%d,%d].",
                group, pack_rounding_up(group), group, read[0], read[1], read[2], read[3], read[4]);
    finding_correct(finding, "It packs to %d.", group);
}

CLAIM(.order = 20, .id = "trit-example", .source = &ternary_article,
      .statement = "[2,1,0,2,1] packs to 196", .test = test);
