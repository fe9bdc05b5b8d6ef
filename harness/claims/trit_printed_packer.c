#include "claims/claim.h"
#include "claims/trits.h"

// It makes the first trit the least significant, and the unpacking reads the most significant
// first.
static uint8_t pack_as_printed(int group) {
    return (uint8_t)((reverse_group(group) + 242) / 243);
}

static uint8_t pack_with_factor(int group) {
    return pack_rounding_up(reverse_group(group));
}

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    const int passed = count_round_trips(pack_as_printed);
    finding_case(finding, passed == GROUPS);
    finding_say(finding,
                "As printed, %d of %d groups round-trip. With the missing factor of 256, %d do; "
                "with the order of the digits reversed as well, %d.",
                passed, GROUPS, count_round_trips(pack_with_factor),
                count_round_trips(pack_rounding_up));
    finding_correct(finding, "The byte is (256 v + 242) / 243, where v = 81 t0 + 27 t1 + 9 t2 + 3 "
                             "t3 + t4.");
}

CLAIM(.order = 30, .id = "trit-printed-packer", .source = &ternary_article,
      .statement = "The printed packer passes the printed test", .test = test);
