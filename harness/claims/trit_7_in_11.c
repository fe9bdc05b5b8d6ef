#include "claims/claim.h"

#include <math.h>

static int trits_that_fit(int bits) {
    int trits = 0;
    for (unsigned __int128 groups = 3; groups <= (unsigned __int128)1 << bits; groups *= 3)
        trits++;
    return trits;
}

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    finding_case(finding, trits_that_fit(11) >= 7);
    finding_say(finding, "7 trits have %.0f values, and 11 bits have %d.", pow(3, 7), 1 << 11);
    finding->details = table_new(">bits,>trits,>bits a trit,>efficiency");
    const int widths[] = {8, 11, 12, 16, 27, 65};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        const int trits = trits_that_fit(widths[i]);
        table_integer(finding->details, widths[i]);
        table_integer(finding->details, trits);
        table_printf(finding->details, "%.3f", (double)widths[i] / trits);
        table_printf(finding->details, "%.2f%%", 100 * log2(3) * trits / widths[i]);
    }
    finding_correct(finding,
                    "11 bits hold %d trits. Wider blocks that fit are %d in 16 bits (the fixed3w "
                    "format), %d in 27 and %d in 65.",
                    trits_that_fit(11), trits_that_fit(16), trits_that_fit(27), trits_that_fit(65));
}

CLAIM(.order = 100, .id = "trit-7-in-11", .source = &ternary_article,
      .statement = "7 trits could go in 11 bits", .test = test);
