#include "cli/compare_ggmls.h"

#include "cli/compare_builds.h"
#include "gate/changed_types.h"
#include "platform/fail.h"
#include "runs/facts.h"
#include "sources/isolated.h"

static gboolean same_name(const void *a, const void *b) {
    return strcmp(((const pb_format *)a)->name, ((const pb_format *)b)->name) == 0;
}

// The old build's decode judges both sides. A type that it lacks has only the new one's.
static GPtrArray *formats_of_both(const IsolatedGgml *old, const IsolatedGgml *new) {
    GPtrArray *formats = g_ptr_array_new();
    const GPtrArray *lists[] = {ggml_formats(old->ggml), ggml_formats(new->ggml)};
    for (int side = 0; side < 2; side++)
        for (guint i = 0; i < lists[side]->len; i++)
            if (!g_ptr_array_find_with_equal_func(formats, lists[side]->pdata[i], same_name, NULL))
                g_ptr_array_add(formats, lists[side]->pdata[i]);
    return formats;
}

// A gemv of ggml's is its dot again, or what its matmul runs for one column.
static Session *session_of(const Options *options, const IsolatedGgml *build,
                           const GPtrArray *formats) {
    Session *session = session_of_build(options, &(const pb_catalog){0}, build->path);
    GPtrArray *kernels = session->catalog->kernels;
    catalog_add_isolated_ggml(session->catalog, build, formats);
    for (guint i = kernels->len; i-- > 0;)
        if (((const Kernel *)kernels->pdata[i])->op == PB_GEMV)
            g_ptr_array_remove_index(kernels, i);
    return session;
}

static Side side_of(const Session *session, const IsolatedGgml *build, const Code *code) {
    return (Side){.code = code,
                  .catalog = session->catalog,
                  .kernels = session->kernels,
                  .ggml_hash = json_string_value(json_object_get(build->identity, "sha256"))};
}

static char *describe_strays(const GPtrArray *strays) {
    return g_strdup_printf(
        "Code that names no type has changed too (%u function%s, such as %s), so "
        "other types may be affected.",
        strays->len, strays->len == 1 ? "" : "s", (char *)strays->pdata[0]);
}

static Comparison *compare_changed_types(Session *const sessions[2], const Side sides[2]) {
    const double threshold = sessions[1]->options->threshold;
    if (are_same_files(&sides[0], &sides[1])) {
        Comparison *comparison = comparison_new(threshold);
        comparison->scope = g_strdup("The two builds are the same, byte for byte, so nothing was "
                                     "verified or timed. If you made an edit, it was not built.");
        return comparison;
    }
    if (!sides[0].code || !sides[1].code)
        fail("objdump cannot show which types changed. Install binutils, or name a type, such as "
             "q4_K, after the two builds");
    g_autoptr(GPtrArray) strays = g_ptr_array_new(),
                         types = changed_types(&sides[0], &sides[1], strays);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < types->len; i++) {
        g_autofree char *pattern = g_strconcat(types->pdata[i], "/*", NULL);
        g_strv_builder_add(builder, pattern);
    }
    g_auto(GStrv) patterns = g_strv_builder_end(builder);
    Comparison *comparison =
        types->len ? compare_sides(sessions, sides, patterns) : comparison_new(threshold);
    if (types->len && strays->len)
        comparison->scope = describe_strays(strays);
    else if (types->len)
        comparison->scope = g_strdup("No other type's code has changed.");
    else if (strays->len)
        comparison->doubt = g_strdup_printf(
            "The code that has changed names no type (%u function%s, such as %s). Name the types "
            "to compare, such as q4_K, after the two builds.",
            strays->len, strays->len == 1 ? "" : "s", (char *)strays->pdata[0]);
    else
        comparison->scope = g_strdup("No function has changed, so nothing was verified or timed.");
    return comparison;
}

static json_t *facts_of(Session *const sessions[2]) {
    Session *new = sessions[1];
    if (!new->conditions.counters)
        session_set_up_timing(new);
    json_t *facts = gather_facts(new->catalog, &new->conditions);
    json_object_set_new(facts, "sources",
                        json_pack("{s:O, s:O}", "before",
                                  json_object_get(sessions[0]->catalog->sources, GGML_VARIANT),
                                  "after", json_object_get(new->catalog->sources, GGML_VARIANT)));
    json_object_set_new(facts, "threads", json_integer(new->conditions.threads));
    return facts;
}

Comparison *compare_ggmls(const Options *options, const char *old_path, const char *new_path,
                          char *const *patterns) {
    if (options->without)
        fail("--without cannot change what a build of ggml runs: build it without that ISA");
    const IsolatedGgml *before = isolated_ggml_open(old_path, options->threads > 1),
                       *after = isolated_ggml_open(new_path, options->threads > 1);
    g_autoptr(GPtrArray) formats = formats_of_both(before, after);
    g_autoptr(Session) old = session_of(options, before, ggml_formats(before->ggml)),
                       new = session_of(options, after, formats);
    g_autoptr(Code) old_code = code_read(before->copies.cpu, before->copies.base),
                    new_code = code_read(after->copies.cpu, after->copies.base);
    Session *const sessions[] = {old, new};
    const Side sides[] = {side_of(old, before, old_code), side_of(new, after, new_code)};
    Comparison *comparison = *patterns ? compare_sides(sessions, sides, patterns)
                                       : compare_changed_types(sessions, sides);
    comparison->facts = facts_of(sessions);
    session_print_warnings(new);
    return comparison;
}
