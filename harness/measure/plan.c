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
                                                  : strcmp(kernel->isa, "scalar") == 0;
    return 2 * standing + leads_family;
}

const Kernel *choose_baseline(const GPtrArray *candidates, const Kernel *like, const char *wanted) {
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

// A scalar kernel would take minutes over a large batch. It is timed on one only if it was asked
// for as the baseline, or has no rival.
static GPtrArray *quick_enough(const GPtrArray *rivals, const Size *size, const char *baseline,
                               const Conditions *conditions) {
    Group *group = group_new(rivals, size, conditions);
    GPtrArray *quick = g_ptr_array_new();
    for (guint i = 0; i < rivals->len; i++) {
        Kernel *kernel = rivals->pdata[i];
        if (!group_has_long_calls(group) || strcmp(kernel->isa, "scalar") != 0 ||
            kernel_answers_to(kernel, baseline))
            g_ptr_array_add(quick, kernel);
    }
    if (quick->len == 0)
        g_ptr_array_extend(quick, (GPtrArray *)(uintptr_t)rivals, NULL, NULL);
    group_free(group);
    return quick;
}

// If the default baseline, which comes first, refuses these rows, the next in line leads.
static void replace_absent_baseline(GPtrArray *rivals, const Size *size, const char *wanted,
                                    const Conditions *conditions) {
    const Kernel *first = rivals->pdata[0];
    if (!first->preference || kernel_answers_to(first, wanted))
        return;
    Group *group = group_new(rivals, size, conditions);
    g_autoptr(GPtrArray) able = g_ptr_array_new();
    for (guint i = 0; i < rivals->len; i++)
        if (kernel_takes_rows(rivals->pdata[i], group->rows))
            g_ptr_array_add(able, rivals->pdata[i]);
    guint index;
    if (g_ptr_array_find(rivals, choose_baseline(able, group->like, NULL), &index))
        g_ptr_array_insert(rivals, 0, g_ptr_array_steal_index(rivals, index));
    group_free(group);
}

// `absentees` maps a size's label to their names.
static void add_group(GPtrArray *groups, const GPtrArray *all_rivals, const Size *size,
                      const char *baseline, const Conditions *conditions, GTree *absentees) {
    g_autoptr(GPtrArray) rivals = quick_enough(all_rivals, size, baseline, conditions);
    replace_absent_baseline(rivals, size, baseline, conditions);
    Group *group = group_new(rivals, size, conditions);
    bool has_baseline = group->entrants->len > 0;
    for (guint i = 0; i < rivals->len; i++) {
        const Kernel *kernel = rivals->pdata[i];
        if (kernel_takes_rows(kernel, group->rows))
            continue;
        const bool is_wanted = i == 0 && kernel_answers_to(kernel, baseline);
        has_baseline &= !is_wanted;
        const char *others = g_tree_lookup(absentees, size->label);
        if (others && strstr(others, kernel->name))
            continue; // at another count of columns
        g_tree_insert(absentees, g_strdup(size->label),
                      g_strconcat(others ? others : "", others ? ", " : "", kernel->name,
                                  is_wanted ? " (the baseline, and so its whole group)" : NULL,
                                  NULL));
    }
    if (has_baseline)
        g_ptr_array_add(groups, group);
    else
        group_free(group);
}

static int by_text(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return strcmp(a, b);
}

static gboolean add_note(void *size, void *names, void *notes) {
    g_ptr_array_add(notes,
                    g_strdup_printf("Not timed at size %s, whose rows do not fill their tiles: %s.",
                                    (const char *)size, (const char *)names));
    return false;
}

// A large matrix times a wide batch takes minutes, which only someone who asks for it expects.
static GArray *sizes_of_batches(const GArray *sizes, const Conditions *conditions, bool *left_out) {
    g_autoptr(GArray) shape = sizes_of_shape(DEFAULT_BATCH_ROWS, conditions->row_weights);
    GArray *batches =
        sizes_with_columns(conditions->has_usual_sizes ? shape : sizes, conditions->columns);
    for (guint i = batches->len; conditions->has_usual_columns && i-- > 0;) {
        const Size *size = &g_array_index(batches, Size, i);
        if (size->columns > 1 && size->rows * size->row_weights * size->columns > 1LL << 32) {
            g_array_remove_index(batches, i);
            *left_out = true;
        }
    }
    return batches;
}

// Filling memory takes longer than timing it, so a survey streams only the op that models stream.
// That one has no use for L1, which holds no tile.
static bool is_surveyed(const Kernel *like, const Size *size) {
    return strcmp(size->label, op_takes_matrix(like->op) ? "l1" : "dram") != 0 &&
           strcmp(size->label, "l3") != 0;
}

GPtrArray *plan_groups(const GPtrArray *kernels, const GArray *sizes, const char *baseline,
                       const Conditions *conditions, GPtrArray *notes) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GTree) absentees = g_tree_new_full(by_text, NULL, g_free, g_free);
    bool left_out_batches = false;
    for (guint next = 0; next < kernels->len;) {
        const Kernel *like = kernels->pdata[next];
        g_assert(like);
        g_autoptr(GPtrArray) rivals = g_ptr_array_new();
        const Kernel *chosen = choose_baseline(kernels, like, baseline);
        for (; next < kernels->len && kernels_share_work(kernels->pdata[next], like); next++)
            g_ptr_array_insert(rivals, kernels->pdata[next] == chosen ? 0 : -1,
                               kernels->pdata[next]);
        g_autoptr(GArray) own = like->device ? sizes_on_gpu(sizes, conditions->gpu)
                                : op_takes_batch(like->op)
                                    ? sizes_of_batches(sizes, conditions, &left_out_batches)
                                    : g_array_copy((GArray *)(uintptr_t)sizes);
        for (guint i = 0; i < own->len; i++) {
            const Size *size = &g_array_index(own, Size, i);
            if (conditions->is_survey && !is_surveyed(like, size))
                continue;
            if (!size->tensor || strcmp(size->tensor->format->family, like->format->family) == 0)
                add_group(groups, rivals, size, baseline, conditions, absentees);
        }
    }
    if (notes)
        g_tree_foreach(absentees, add_note, notes);
    if (notes && left_out_batches)
        g_ptr_array_add(
            notes,
            g_strdup(
                "Left out the batches that would take minutes to time. Name them with --columns."));
    return groups;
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
        g_autofree char *caveat = g_strdup_printf("%s is wrong, so speedups are over %s instead.",
                                                  meant->name, group_baseline(group)->name);
        group->caveat = g_intern_string(caveat);
    }
}
