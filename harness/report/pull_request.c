#include "report/pull_request.h"

#include "report/text.h"

// As llama.cpp's own benchmarks give them: a product in GFLOPS, and a conversion by its floats.
static void add_rate(Table *table, const char *kernel, double ns_per_weight) {
    const bool converts = strstr(kernel, "/quantize/") || strstr(kernel, "/dequant/");
    g_autofree char *figure =
        format_figure(converts ? sizeof(float) / ns_per_weight : gflops_of(1 / ns_per_weight));
    table_printf(table, "%s %s", figure, converts ? "GB/s" : "GFLOPS");
}

void add_rates(Table *table, const Change *change) {
    add_rate(table, change->kernel, change->before);
    add_rate(table, change->kernel, change->after);
    table_printf(table, "%.3fx", 1 / (1 + change->change));
    table_printf(table, "%.3f..%.3f", 1 / (1 + change->high), 1 / (1 + change->low));
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

// An edit that is not committed has its parent's commit, so the hash is always given.
static void append_build(GString *text, const char *title, const json_t *build,
                         bool with_features) {
    g_string_append_printf(text, " %s: ggml %s, ", title, text_at(build, "version"));
    if (strcmp(text_at(build, "commit"), "unknown") != 0)
        g_string_append_printf(text, "commit %s, ", text_at(build, "commit"));
    g_string_append_printf(text, "sha256 %.8s, %s", text_at(build, "sha256"),
                           text_at(build, "compiler"));
    if (with_features)
        g_string_append_printf(text, ", built for %s",
                               *text_at(build, "features") ? text_at(build, "features")
                                                           : "no SIMD");
    g_string_append_c(text, '.');
}

char *describe_builds(const json_t *facts) {
    const json_t *sources = json_object_get(facts, "sources"),
                 *before = json_object_get(sources, "before"),
                 *after = json_object_get(sources, "after");
    const bool differ = strcmp(text_at(before, "features"), text_at(after, "features")) != 0;
    const int threads = (int)json_integer_value(json_object_get(facts, "threads"));
    GString *text = g_string_new(text_at(json_object_get(facts, "cpu"), "name"));
    g_string_append_printf(text, ", %d thread%s.", threads, threads == 1 ? "" : "s");
    append_build(text, "Before", before, differ);
    append_build(text, "After", after, differ);
    return g_string_free(text, false);
}
