#include "cli/compare_builds.h"

#include "cli/progress.h"
#include "cli/session.h"
#include "gate/gate.h"
#include "platform/fail.h"
#include "sources/build.h"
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

static GArray *pair_up(const Session *old, const Session *new) {
    GArray *pairs = g_array_new(false, false, sizeof(KernelPair));
    for (guint i = 0; i < new->kernels->len; i++) {
        const Kernel *kernel = new->kernels->pdata[i];
        const KernelPair pair = {kernel_named(old->kernels, kernel->name), kernel};
        if (pair.old)
            g_array_append_val(pairs, pair);
    }
    return pairs;
}

// A kernel that only the old build gets wrong does not fail: the change may be its fix.
static void add_unpaired(const Session *old, const Session *new, Comparison *comparison) {
    for (guint i = 0; i < new->wrong->len; i++)
        comparison_add_untimed(comparison, ((const Kernel *)new->wrong->pdata[i])->name, NOW_WRONG,
                               NULL);
    for (guint i = 0; i < new->kernels->len; i++) {
        const Kernel *kernel = new->kernels->pdata[i];
        if (!kernel_named(old->kernels, kernel->name))
            comparison_add_untimed(comparison, kernel->name,
                                   kernel_named(old->wrong, kernel->name) ? WAS_WRONG : ADDED,
                                   NULL);
    }
}

static void time_pairs(const Gate *gate, Session *old, Session *new, Comparison *comparison) {
    for (;;) {
        g_autoptr(GArray) pairs = pair_up(old, new);
        const Kernel *culprit = gate_run(gate, pairs, comparison);
        if (!culprit)
            return;
        session_drop_culprit(g_ptr_array_find(old->kernels, culprit, NULL) ? old : new, culprit);
    }
}

Comparison *compare_builds(const Options *options, const char *old_path, const char *new_path,
                           char *const *patterns) {
    g_autoptr(Session) old = session_of_build(options, build_open(old_path), old_path);
    g_autoptr(Session) new = session_of_build(options, build_open(new_path), new_path);
    old->whose = " of the old build";
    new->whose = " of the new build";
    Comparison *comparison = comparison_new(options->threshold);
    choose(old, new, patterns, comparison);

    Conditions *conditions = &new->conditions;
    g_autoptr(GArray) sizes =
        options->rows ? sizes_of_shape(options->rows, options->row_weights)
                      : sizes_parse(options->sizes ? options->sizes : "l1,l2", &conditions->caches);
    session_set_up_timing(new);
    const Gate gate = {sizes, *conditions, progress_begin, progress_update};
    g_autoptr(GArray) pairs = pair_up(old, new);
    gate_check(&gate, pairs);

    if (old->kernels->len)
        table_free(session_verify(old, NULL));
    if (new->kernels->len)
        table_free(session_verify(new, NULL));
    time_pairs(&gate, old, new, comparison);
    add_unpaired(old, new, comparison);
    comparison_sort(comparison);
    return comparison;
}
