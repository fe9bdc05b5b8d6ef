#include "measure/plan.h"

#include "platform/fail.h"
#include "sources/ggml.h"
#include "sources/selection.h"

bool kernel_answers_to(const Kernel *kernel, const char *wanted) {
    return wanted && (strcmp(kernel->variant, wanted) == 0 || strcmp(kernel->name, wanted) == 0);
}

// On a GPU that is the plain form of the same technique: cuda_bias for scalar_bias.
static bool is_familys_own(const Kernel *kernel) {
    const char *own = kernel->format->baseline;
    if (own && kernel->device)
        return g_strcmp0(strchr(kernel->variant, '_'), strchr(own, '_')) == 0;
    return kernel_answers_to(kernel, own);
}

static int claim_to_be_baseline(const Kernel *kernel, const char *wanted) {
    const bool leads_family = kernel->format->baseline != NULL;
    const int standing = kernel_answers_to(kernel, wanted) ? INT16_MAX
                         : kernel->preference || kernel_answers_to(kernel, GGML_VARIANT)
                             ? 3 + kernel->preference
                         : is_familys_own(kernel) ? 2
                                                  : kernel_is_scalar(kernel);
    return 2 * standing + leads_family;
}

// Of the `candidates` that share `like`'s work, the one that speedups are against: `wanted`,
// else ggml, else the family's own, else a scalar one.
static const Kernel *choose_baseline(const GPtrArray *candidates, const Kernel *like,
                                     const char *wanted) {
    const Kernel *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const Kernel *kernel = candidates->pdata[i];
        if (kernels_share_work(kernel, like) &&
            (!best || claim_to_be_baseline(kernel, wanted) > claim_to_be_baseline(best, wanted)))
            best = kernel;
    }
    return best;
}

// What llama.cpp falls back on, for rows that its first choice refuses. It may also be faster.
static void add_fallbacks(GPtrArray *baselines, const GPtrArray *rivals, const Kernel *first) {
    for (guint i = 0; i < rivals->len; i++) {
        const Kernel *rival = rivals->pdata[i];
        if (kernels_share_work(rival, first) && strcmp(rival->isa, first->isa) == 0)
            g_ptr_array_add(baselines, rivals->pdata[i]);
    }
}

GPtrArray *with_baselines(const Catalog *catalog, GPtrArray *chosen, const char *wanted) {
    GPtrArray *rivals = select_rivals(catalog, chosen);
    g_autoptr(GPtrArray) baselines = g_ptr_array_new();
    bool found = !wanted;
    for (guint i = 0; i < chosen->len; i++) {
        const Kernel *baseline = choose_baseline(rivals, chosen->pdata[i], wanted);
        found |= kernel_answers_to(baseline, wanted);
        g_ptr_array_add(baselines, (void *)(uintptr_t)baseline);
        if (baseline->preference && !kernel_answers_to(baseline, wanted))
            add_fallbacks(baselines, rivals, baseline);
    }
    if (!found)
        fail("--baseline %s: no selected group has such a variant that runs here. 'packbench list' "
             "shows them",
             wanted);
    for (guint i = rivals->len; i-- > 0;)
        if (!g_ptr_array_find(chosen, rivals->pdata[i], NULL) &&
            !g_ptr_array_find(baselines, rivals->pdata[i], NULL))
            g_ptr_array_remove_index(rivals, i);
    return rivals;
}

typedef struct {
    const char *baseline;
    const Conditions *conditions;
    GPtrArray *groups;
    GTree *absentees; // from a size's label to the names of the kernels that refuse its rows
    bool left_out_batches;
} Plan;

// A kernel sits out a batch that would take it minutes, unless the user asked for that: by naming
// the columns or, for a scalar kernel that has faster rivals, by making it the baseline.
static bool takes_too_long(const Plan *plan, const Group *group, const Kernel *kernel,
                           bool has_simd) {
    if (has_simd && kernel_is_scalar(kernel) && !kernel_answers_to(kernel, plan->baseline))
        return group_has_long_calls(group);
    return plan->conditions->has_usual_columns && group->columns > 1 &&
           call_products(group) / group->threads > 1LL << 32;
}

static void note_absentee(Plan *plan, const Size *size, const Kernel *kernel, bool is_baseline) {
    GPtrArray *names = g_tree_lookup(plan->absentees, size->label);
    if (!names)
        g_tree_insert(plan->absentees, g_strdup(size->label),
                      names = g_ptr_array_new_with_free_func(g_free));
    g_autofree char *name = g_strconcat(
        kernel->name, is_baseline ? " (the baseline, and so its whole group)" : NULL, NULL);
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&name));
}

// The rivals that the group times, with its baseline first. None if the user's baseline cannot run.
static GPtrArray *choose_entrants(Plan *plan, const Group *group, const GPtrArray *rivals) {
    const Kernel *first = rivals->pdata[0];
    const bool is_first_wanted = kernel_answers_to(first, plan->baseline);
    bool has_simd = false, any_is_quick = false;
    for (guint i = 0; i < rivals->len; i++)
        has_simd |= !kernel_is_scalar(rivals->pdata[i]);
    GPtrArray *able = g_ptr_array_new();
    for (guint i = 0; i < rivals->len; i++) {
        Kernel *kernel = rivals->pdata[i];
        if (takes_too_long(plan, group, kernel, has_simd))
            continue;
        any_is_quick = true;
        if (kernel_takes_rows(kernel, group->rows))
            g_ptr_array_add(able, kernel);
        else
            note_absentee(plan, &group->size, kernel, kernel == first && is_first_wanted);
    }
    plan->left_out_batches |= !any_is_quick;
    guint next;
    if (able->len == 0 || able->pdata[0] == first)
        return able;
    if (is_first_wanted)
        g_ptr_array_set_size(able, 0);
    else if (first->preference && g_ptr_array_find(able, choose_baseline(able, first, NULL), &next))
        g_ptr_array_insert(able, 0, g_ptr_array_steal_index(able, next));
    return able;
}

static void add_group(Plan *plan, const GPtrArray *rivals, const Size *size) {
    Group *group = group_lay_out(rivals, size, plan->conditions);
    g_autoptr(GPtrArray) entrants = choose_entrants(plan, group, rivals);
    group_enter(group, entrants, plan->conditions);
    if (entrants->len > 0)
        g_ptr_array_add(plan->groups, group);
    else
        group_free(group);
}

static GArray *sizes_of_work(const Kernel *like, const GArray *sizes,
                             const Conditions *conditions) {
    if (like->device)
        return sizes_on_gpu(sizes, conditions->gpu);
    if (!op_takes_batch(like->op))
        return g_array_copy((GArray *)(uintptr_t)sizes);
    g_autoptr(GArray) shape = sizes_of_shape(DEFAULT_BATCH_ROWS, conditions->row_weights);
    return sizes_with_columns(conditions->has_usual_sizes ? shape : sizes, conditions->columns);
}

static int by_text(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return strcmp(a, b);
}

static gboolean add_note(void *size, void *names, void *notes) {
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)((GPtrArray *)names)->pdata);
    g_ptr_array_add(notes,
                    g_strdup_printf("Not timed at size %s, whose rows do not fill their tiles: %s.",
                                    (const char *)size, list));
    return false;
}

// Filling memory takes longer than timing it, so a survey streams only the op that models stream.
// That one has no use for L1, which holds no tile.
static bool is_surveyed(const Kernel *like, const Size *size) {
    return strcmp(size->label, op_takes_matrix(like->op) ? "l1" : "dram") != 0 &&
           strcmp(size->label, "l3") != 0;
}

GPtrArray *plan_groups(const GPtrArray *kernels, const GArray *sizes, const char *baseline,
                       const Conditions *conditions, GPtrArray *notes) {
    g_autoptr(GTree) absentees =
        g_tree_new_full(by_text, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    Plan plan = {baseline, conditions, g_ptr_array_new_with_free_func(group_free), absentees,
                 false};
    for (guint next = 0; next < kernels->len;) {
        const Kernel *like = kernels->pdata[next];
        g_assert(like);
        g_autoptr(GPtrArray) rivals = g_ptr_array_new();
        const Kernel *chosen = choose_baseline(kernels, like, baseline);
        for (; next < kernels->len && kernels_share_work(kernels->pdata[next], like); next++)
            g_ptr_array_insert(rivals, kernels->pdata[next] == chosen ? 0 : -1,
                               kernels->pdata[next]);
        g_autoptr(GArray) own = sizes_of_work(like, sizes, conditions);
        for (guint i = 0; i < own->len; i++) {
            const Size *size = &g_array_index(own, Size, i);
            if (conditions->is_survey && !is_surveyed(like, size))
                continue;
            if (!size->tensor || strcmp(size->tensor->format->family, like->format->family) == 0)
                add_group(&plan, rivals, size);
        }
    }
    if (notes)
        g_tree_foreach(absentees, add_note, notes);
    if (notes && plan.left_out_batches)
        g_ptr_array_add(
            notes,
            g_strdup(
                "Left out the batches that would take minutes to time. Name them with --columns."));
    return plan.groups;
}

void note_lost_baselines(const GPtrArray *groups, GPtrArray *right, GPtrArray *wrong,
                         const char *baseline) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_copy(right, NULL, NULL);
    g_ptr_array_extend(chosen, wrong, NULL, NULL);
    for (guint i = 0; i < groups->len; i++) {
        Group *group = groups->pdata[i];
        const Kernel *meant = choose_baseline(chosen, group->like, baseline);
        if (!g_ptr_array_find(wrong, meant, NULL))
            continue;
        g_autofree char *caveat =
            g_strdup_printf("%s is wrong, so speedups are over %s instead. %s", meant->name,
                            group_baseline(group)->name, group->caveat ? group->caveat : "");
        group->caveat = g_intern_string(g_strchomp(caveat));
    }
}
