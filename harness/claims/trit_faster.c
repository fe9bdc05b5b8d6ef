#include "claims/claim.h"
#include "disassembly/listing.h"

static void count_divides(const Kernel *kernel, Finding *finding) {
    g_autoptr(Listing) listing = kernel ? listing_new(kernel, NULL, NULL) : NULL;
    if (listing)
        finding_say(finding, "%s holds %d divide instructions.", kernel->variant,
                    listing_count(listing, "^[isu]?div[bwlq]? "));
}

static void test(const Lab *lab, Finding *finding) {
    static const struct {
        Role role;
        const char *name, *pattern;
    } rivals[] = {{DECIDES, "div and mod as compiled", "base3/unpack/scalar_divmod*"},
                  {DECIDES, "the divide instruction", "base3/unpack/scalar_divide*"},
                  {CONTEXT, "a table", "@(base3|fixed3)/unpack/scalar_lut*"},
                  {CONTEXT, "10 trits in 16 bits", "fixed3w/unpack/scalar_*"}};
    finding->subject = "Multiply-shift over each rival, in L1";
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        finding_compare(finding, rivals[i].role, rivals[i].name, "scalar",
                        lab_fastest(lab, "l1", "fixed3/unpack/scalar_mulshift*"),
                        lab_fastest(lab, "l1", "%s", rivals[i].pattern));
    finding_rule_on_speed(finding);
    for (size_t i = 0; rivals[i].role == DECIDES; i++)
        count_divides(lab_kernel(lab, "%s", rivals[i].pattern), finding);
    finding_correct(finding, "Multiply-shift does not beat every form of division: compilers turn "
                             "division by 3 into a multiply and a shift.");
}

CLAIM(.order = 60, .id = "trit-faster", .source = &ternary_article,
      .statement = "Multiply-shift beats division and modulo",
      .kernels = "@(base3|fixed3|fixed3w)/unpack/scalar_*", .sizes = in_l1, .test = test);
