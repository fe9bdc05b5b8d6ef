#include "claims/cast.h"
#include "claims/claim.h"

#define ANY_WIDTH "int[1-7]_@(bias|cast)/dequant/*"

static void test(const Lab *lab, Finding *finding) {
    finding->subject = "Cast over bias, dequantising in L1";
    g_auto(GStrv) isas = lab_isas(lab, ANY_WIDTH);
    int values = 0, survivors = 0;
    for (int bits = 1; bits <= 7; bits++) {
        const int own = count_cast_survivors(bits, 1 << (8 - bits));
        finding_case(finding, own == 1 << bits);
        values += 1 << bits;
        survivors += own;
        g_autofree char *width = g_strdup_printf("%d-bit", bits);
        for (char **isa = isas; *isa; isa++)
            finding_compare(finding, CONTEXT, width, *isa,
                            lab_fastest(lab, "l1", "int%d_cast/dequant/%s_*", bits, *isa),
                            lab_fastest(lab, "l1", "int%d_bias/dequant/%s_*", bits, *isa));
    }
    finding_say(finding,
                "With the factor 2^(8-n), %d of the %d values of all widths come back. Speed does "
                "not enter the verdict.",
                survivors, values);
    finding_sum_up(finding, CONTEXT);
    finding_correct(finding, "It does not work at every width.");
}

CLAIM(.order = 170, .id = "q4-any-width", .source = &cast_article,
      .statement = "The cast works for 1 to 7 bits", .kernels = ANY_WIDTH, .sizes = in_l1,
      .test = test);
