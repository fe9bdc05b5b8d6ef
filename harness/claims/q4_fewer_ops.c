#include "claims/cast.h"
#include "claims/claim.h"
#include "disassembly/hot_loops.h"
#include "runs/folder.h"

#include <math.h>

// Only if another claim had the kernel timed, on a machine with a PMU.
static double pmu_count_per_weight(const Lab *lab, const Kernel *kernel) {
    const Timed timed = lab_fastest(lab, "l1", "%s", kernel->name);
    return timed.kernel ? median_count_per_call(timed.group, timed.entrant, INSTRUCTIONS) /
                              (double)(timed.group->n * timed.group->rows)
                        : NAN;
}

static void add_pmu_counts(const Lab *lab, const Kernel *bias, const Kernel *cast, Table *table) {
    const double counts[] = {pmu_count_per_weight(lab, bias), pmu_count_per_weight(lab, cast)};
    if (isnan(counts[0] + counts[1]))
        table_text(table, "-");
    else
        table_printf(table, "%.3f, %.3f", counts[0], counts[1]);
}

// A case supports the claim if the cast saves a share of the instructions that counts.
static void count_pair(const Lab *lab, const Kernel *bias, const Kernel *cast, Finding *finding,
                       FILE *listings, GError **error) {
    g_auto(Trace) bias_trace = {0}, cast_trace = {0};
    if (!trace_kernel(bias, lab->conditions, &bias_trace, error) ||
        !trace_kernel(cast, lab->conditions, &cast_trace, error))
        return;
    const double before = instructions_per_weight(&bias_trace),
                 after = instructions_per_weight(&cast_trace);
    const bool supports = before / after >= 1 + SMALLEST_EFFECT;
    finding_case(finding, supports);
    finding_say(finding, "%s %s: %.3f to %.3f.", bias->isa, pb_op_name(bias->op), before, after);
    table_printf(finding->details, "%s %s", bias->isa, pb_op_name(bias->op));
    table_printf(finding->details, "%.3f", before);
    table_printf(finding->details, "%.3f", after);
    table_printf(finding->details, "%+.1f%%", 100 * (after / before - 1));
    table_text(finding->details, supports ? "yes" : "no");
    add_pmu_counts(lab, bias, cast, finding->details);

    g_autoptr(GError) unlisted = NULL;
    g_autoptr(Listing) left = listing_new(bias, &bias_trace, &unlisted);
    g_autoptr(Listing) right = left ? listing_new(cast, &cast_trace, &unlisted) : NULL;
    if (right)
        print_hot_loops(left, right, AS_TEXT, listings);
    fprintf(listings, "%s\n", right ? "" : unlisted->message);
}

static void test(const Lab *lab, Finding *finding) {
    finding->details = table_new("instructions a weight,>bias,>cast,>change,supports,>by the PMU");
    finding_say(finding,
                "Instructions run for each weight, from bias to cast, sign extensions "
                "included, counted by single-stepping. A case supports the claim if bias needs "
                "%.0f%% more, or above.",
                100 * SMALLEST_EFFECT);
    Draft listings;
    draft_begin(&listings);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) isas = lab_isas(lab, BIAS_AND_CAST_ON_CPU);
    for (char **isa = isas; *isa; isa++) {
        for (const char *const *op = cast_ops; *op && !error; op++) {
            const Kernel *bias = lab_kernel(lab, BIAS_KERNEL, *op, *isa);
            const Kernel *cast = lab_kernel(lab, CAST_KERNEL, *op, *isa);
            if (bias && cast)
                count_pair(lab, bias, cast, finding, listings.out, &error);
        }
    }
    if (sizeof((uint8_t)0 & 0xf0) != sizeof(int8_t))
        finding_say(finding, "The printed std::bit_cast is given an int, so it does not compile: "
                             "these kernels narrow to a byte first.");
    fclose(listings.out);
    finding->listings = listings.text;
    if (error || finding->ruling == UNTESTED) {
        finding_clear(finding);
        *finding = finding_new();
        finding_say(finding, "Instructions cannot be counted: %s.",
                    error ? error->message : "no pair of verified kernels runs here");
    }
    finding_correct(finding, "The subtractions go, but the cast is not always free: a signed byte "
                             "must still be widened, and a vector loop can subtract once for many "
                             "weights.");
}

CLAIM(.order = 130, .id = "q4-fewer-ops", .source = &cast_article,
      .statement = "Two subtractions vanish, and the cast is free", .kernels = BIAS_AND_CAST_ON_CPU,
      .test = test);
