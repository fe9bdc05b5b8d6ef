#include "cli/compare_builds.h"

#include "cli/progress.h"
#include "gate/gate.h"
#include "platform/fail.h"
#include "sources/pattern.h"

static bool any_selects(char *const *patterns, const Kernel *kernel, bool *used) {
    bool selected = !*patterns;
    for (int i = 0; patterns[i]; i++)
        if (pattern_selects(patterns[i], kernel->name, kernel->format->family))
            selected = used[i] = true;
    return selected;
}

// Chooses the selected kernels that run here. Those of the old build that the new one lacks fail,
// even if this CPU could not have run them.
static void choose(Session *old, Session *new, char *const *patterns, Comparison *comparison) {
    g_autofree bool *used = g_new0(bool, g_strv_length((char **)(uintptr_t)patterns) + 1);
    Session *sessions[] = {old, new};
    for (int side = 0; side < 2; side++) {
        const Catalog *catalog = sessions[side]->catalog;
        for (guint i = 0; i < catalog->kernels->len; i++) {
            Kernel *kernel = catalog->kernels->pdata[i];
            if (!any_selects(patterns, kernel, used))
                continue;
            g_autofree char *obstacle = catalog_obstacle(catalog, kernel);
            if (!obstacle)
                g_ptr_array_add(sessions[side]->kernels, kernel);
            comparison->unchecked += obstacle && sessions[side] == new;
            const Kernel *successor = catalog_find(new->catalog, kernel->name);
            g_autofree char *new_obstacle =
                successor ? catalog_obstacle(new->catalog, successor) : NULL;
            if (!successor || (new_obstacle && !obstacle))
                comparison_add_untimed(comparison, kernel->name, VANISHED, new_obstacle);
        }
    }
    for (int i = 0; patterns[i]; i++)
        if (!used[i])
            fail("no kernel of either build matches '%s'", patterns[i]);
    if (new->kernels->len == 0 && comparison->changes->len == 0)
        fail("none of the selected kernels can run here. 'packbench list' says why");
}

// A kernel that only the old build gets wrong does not fail: the change may be its fix.
static void add_unpaired(const Session *old, const Session *new, Comparison *comparison) {
    for (guint i = 0; i < new->wrong->len; i++) {
        const char *name = ((const Kernel *)new->wrong->pdata[i])->name;
        comparison_add_untimed(comparison, name, NOW_WRONG,
                               kernel_named(old->wrong, name) ? "in both builds" : NULL);
    }
    for (guint i = 0; i < new->kernels->len; i++) {
        const Kernel *kernel = new->kernels->pdata[i];
        if (!kernel_named(old->kernels, kernel->name))
            comparison_add_untimed(comparison, kernel->name,
                                   kernel_named(old->wrong, kernel->name) ? WAS_WRONG : ADDED,
                                   NULL);
    }
}

static void time_pairs(const Gate *gate, Session *const sessions[2], const Side sides[2],
                       Comparison *comparison) {
    for (;;) {
        g_autoptr(GArray) pairs = pair_up(&sides[0], &sides[1], NULL);
        g_autofree Culprit *culprit = gate_run(gate, pairs, comparison);
        if (!culprit)
            break;
        session_drop_culprit(sessions[g_ptr_array_find(sides[1].kernels, culprit->kernel, NULL)],
                             culprit);
    }
    g_array_unref(pair_up(&sides[0], &sides[1], comparison));
}

Comparison *compare_sides(Session *const sessions[2], const Side sides[2], char *const *patterns) {
    Session *old = sessions[0], *new = sessions[1];
    const Options *options = new->options;
    old->whose = " of the old build";
    new->whose = " of the new build";
    Comparison *comparison = comparison_new(options->threshold);
    choose(old, new, patterns, comparison);
    if (!sides[0].code || !sides[1].code)
        fputs("objdump cannot show what changed (on Debian or Ubuntu, install binutils), so every "
              "kernel is timed.\n",
              stderr);
    add_preferred_rivals(&sides[0], &sides[1]);

    Conditions *conditions = &new->conditions;
    g_autoptr(GArray) sizes = options->rows    ? sizes_of_shape(options->rows, options->row_weights)
                              : options->sizes ? sizes_parse(options->sizes, &conditions->caches)
                                               : NULL;
    session_set_up_timing(new);
    const Gate gate = {
        {options->columns, sizes, conditions, new->cpus->len, sides[1].ggml_hash != NULL},
        *conditions,
        progress_begin,
        progress_update};
    g_autoptr(GArray) pairs = pair_up(&sides[0], &sides[1], NULL);
    gate_check(&gate, pairs);

    if (old->kernels->len)
        table_free(session_verify(old, NULL));
    if (new->kernels->len)
        table_free(session_verify(new, NULL));
    time_pairs(&gate, sessions, sides, comparison);
    add_unpaired(old, new, comparison);
    comparison->gaps = coverage_gaps(&gate.coverage, comparison->unchecked);
    return comparison;
}

Comparison *compare_builds(const Options *options, const char *old_path, const char *new_path,
                           char *const *patterns) {
    const Build builds[] = {build_open(old_path), build_open(new_path)};
    g_autoptr(Session) old = session_of_build(options, builds[0].catalog, old_path);
    g_autoptr(Session) new = session_of_build(options, builds[1].catalog, new_path);
    g_autoptr(Code) old_code = code_read(builds[0].copy, NULL),
                    new_code = code_read(builds[1].copy, NULL);
    const Side sides[] = {{builds[0], NULL, old_code, old->catalog, old->kernels},
                          {builds[1], NULL, new_code, new->catalog, new->kernels}};
    Comparison *comparison = compare_sides((Session *const[]){old, new}, sides, patterns);
    comparison_sort(comparison);
    return comparison;
}
