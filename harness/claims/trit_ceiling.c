#include "claims/claim.h"
#include "claims/trits.h"

static uint8_t pack_rounding_down(int group) {
    return (uint8_t)(256 * group / GROUPS);
}

static uint8_t pack_to_nearest(int group) {
    return (uint8_t)((256 * group + GROUPS / 2) / GROUPS);
}

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    const int up = count_round_trips(pack_rounding_up),
              down = count_round_trips(pack_rounding_down),
              nearest = count_round_trips(pack_to_nearest);
    finding_case(finding, up == GROUPS && down < GROUPS && nearest < GROUPS);
    finding_say(finding,
                "Rounding up, %d of %d groups round-trip; to nearest, %d; rounding down, %d.", up,
                GROUPS, nearest, down);
    finding_correct(finding, "Rounding up is not the one way that works.");
}

CLAIM(.order = 50, .id = "trit-ceiling", .source = &ternary_article,
      .statement = "The packer's division must round up", .test = test);
