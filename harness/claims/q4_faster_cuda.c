#include "claims/cast.h"
#include "claims/claim.h"
#include "disassembly/hot_loops.h"
#include "disassembly/sass.h"
#include "runs/folder.h"

#define ON_CUDA BIAS_AND_CAST_OF("@(dequant|gemv)", GPU_ISA)

static const struct {
    const char *name, *bias, *cast;
} pairs[] = {
    {"plain dequant", "q4_0/dequant/cuda_bias", "q4_cast/dequant/cuda_cast"},
    {"tuned dequant", "q4_0/dequant/cuda_bias_wide", "q4_cast/dequant/cuda_cast_wide"},
    {"plain gemv", "q4_0/gemv/cuda_bias", "q4_cast/gemv/cuda_cast"},
    {"tuned gemv", "q4_0/gemv/cuda_bias_wide", "q4_cast/gemv/cuda_cast_wide"},
};

// plan_groups turns these into the GPU's own.
static GArray *in_l2_and_dram(const Conditions *conditions) {
    return sizes_parse("l2,dram", &conditions->caches);
}

static void rule_on_timings(const Lab *lab, Finding *finding) {
    const char *const sizes[] = {GPU_L2, GPU_DRAM};
    g_autofree char *subject = g_strconcat("Cast over bias, on ", lab->conditions->gpu->name, NULL);
    finding->subject = g_intern_string(subject);
    for (size_t p = 0; p < G_N_ELEMENTS(pairs); p++)
        for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++)
            finding_compare(finding, DECIDES, pairs[p].name, sizes[s],
                            lab_fastest(lab, sizes[s], "%s", pairs[p].cast),
                            lab_fastest(lab, sizes[s], "%s", pairs[p].bias));
    finding_rule_on_speed(finding);
    correct_cast_speed(finding, "GPU", "loops and sizes");
}

static Listing *list(const Lab *lab, const char *name, GError **error) {
    const Kernel *kernel = catalog_find(lab->catalog, name);
    if (kernel)
        return sass_listing(kernel, lab->catalog->gpu, error);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "the module lacks %s", name);
    return NULL;
}

// I2F runs at a fraction of the rate of I2FP, and is the only one that takes a byte.
static void add_counts(Table *table, const Listing *listing) {
    table_integer(table, listing->instructions->len);
    table_integer(table, listing_count(listing, "\\bI2F\\b"));
}

static void count_instructions(const Lab *lab, Finding *finding) {
    g_autoptr(Table) table = table_new("SASS instructions,>bias,>of them I2F,>cast,>of them I2F");
    g_autoptr(GString) counts = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    int architecture = 0;
    Draft listings;
    draft_begin(&listings);
    for (size_t p = 0; p < G_N_ELEMENTS(pairs); p++) {
        g_autoptr(Listing) bias = list(lab, pairs[p].bias, &error);
        g_autoptr(Listing) cast = bias ? list(lab, pairs[p].cast, &error) : NULL;
        if (!cast)
            break;
        architecture = cast->architecture;
        g_string_append_printf(counts, "%s%s %u to %u", p ? "; " : "", pairs[p].name,
                               bias->instructions->len, cast->instructions->len);
        table_text(table, pairs[p].name);
        add_counts(table, bias);
        add_counts(table, cast);
        print_hot_loops(bias, cast, AS_TEXT, listings.out);
        fputc('\n', listings.out);
    }
    fclose(listings.out);
    if (error) {
        free(listings.text);
        finding_say(finding, "Instructions cannot be counted: %s.", error->message);
        return;
    }
    finding_say(finding,
                "Instructions in each whole kernel for sm_%d, from bias to cast, which decide "
                "nothing: %s.",
                architecture, counts->str);
    finding->details = g_steal_pointer(&table);
    finding->listings = listings.text;
}

static void test(const Lab *lab, Finding *finding) {
    g_autofree char *obstacle = catalog_gpu_obstacle(lab->catalog);
    if (obstacle)
        finding_say(finding, "The CUDA kernels cannot be timed: %s.", obstacle);
    else
        rule_on_timings(lab, finding);
    if (lab->catalog->gpu && lab->catalog->gpu->device)
        count_instructions(lab, finding);
}

CLAIM(.order = 150, .id = "q4-faster-cuda", .source = &cast_article,
      .statement = "The cast is faster on CUDA GPUs", .kernels = ON_CUDA, .sizes = in_l2_and_dram,
      .test = test);
