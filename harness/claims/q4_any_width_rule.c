#include "claims/cast.h"
#include "claims/claim.h"

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    finding->details = table_new(">bits,>values,>survive 2^n,>survive 2^(8-n)");
    g_autoptr(GString) working = g_string_new(NULL);
    bool always = true;
    for (int bits = 1; bits <= 7; bits++) {
        const int values = 1 << bits, survivors = count_cast_survivors(bits, 1 << bits);
        const int row[] = {bits, values, survivors, count_cast_survivors(bits, 1 << (8 - bits))};
        for (size_t i = 0; i < G_N_ELEMENTS(row); i++)
            table_integer(finding->details, row[i]);
        always &= survivors == values;
        if (survivors == values)
            g_string_append_printf(working, " %d", bits);
    }
    finding_case(finding, always);
    finding_say(finding,
                "Of the widths from 1 to 7, those where every value times 2^n survives in "
                "the top n bits of a byte:%s.",
                working->len ? working->str : " none");
    finding_correct(finding, "The factor is 2^(8-n), which equals 2^n for the article's 4 bits.");
}

CLAIM(.order = 160, .id = "q4-any-width-rule", .source = &cast_article,
      .statement = "For n bits, the factor is 2^n", .test = test);
