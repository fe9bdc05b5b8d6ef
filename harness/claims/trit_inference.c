#include "claims/claim.h"

// In cache, one shape that fits half of L2 in the widest format. From DRAM, each format streams a
// set well beyond the last cache, where the time for a weight no longer depends on their number.
static GArray *in_cache_and_dram(const Conditions *conditions) {
    const size_t tile_bytes =
        PB_TILE_ROWS * pb_packed_bytes(find_format("q8_0"), conditions->row_weights);
    const int64_t tiles = MAX((int64_t)(conditions->caches.l2 / 2 / tile_bytes), 1);
    Size in_cache = {.label = "cache",
                     .rows = tiles * PB_TILE_ROWS * conditions->threads,
                     .row_weights = conditions->row_weights};
    return g_array_prepend_val(sizes_parse("dram", &conditions->caches), in_cache);
}

static void test(const Lab *lab, Finding *finding) {
    const char *const looser[] = {"tq2_0", "q4_0", "q8_0"}, *const sizes[] = {"cache", "dram"};
    finding->subject = "The best tq1_0 gemv over the best of each looser format, weight for weight";
    for (size_t f = 0; f < G_N_ELEMENTS(looser); f++)
        for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++)
            finding_compare(finding, DECIDES, looser[f], sizes[s],
                            lab_fastest(lab, sizes[s], "tq1_0/gemv/*"),
                            lab_fastest(lab, sizes[s], "%s/gemv/*", looser[f]));
    finding_rule_on_speed(finding);
    finding_say(finding, "Threads: %d. With more, memory counts for more (--threads).",
                lab->conditions->threads);
    finding_correct(finding, "Tighter packing always saves memory, but saves time only where the "
                             "bytes saved outweigh the extra decoding.");
}

CLAIM(.order = 90, .id = "trit-inference", .source = &ternary_article,
      .statement = "Tight packing speeds up inference",
      .kernels = "@(tq1_0|tq2_0|q4_0|q8_0)/gemv/!(cuda_*)", .sizes = in_cache_and_dram,
      .test = test);
