#include "gate/pairs.h"

bool are_same_files(const Side *old, const Side *new) {
    return old->ggml_hash && g_strcmp0(old->ggml_hash, new->ggml_hash) == 0;
}

// Our kernels are aligned on purpose, so there a change of alignment is a change of code. ggml's
// move with any edit to their file.
bool same_code(const Side *old, const void *before, const Side *new, const void *after) {
    if (before == after || are_same_files(old, new))
        return true;
    if (!old->ggml_hash && (uintptr_t)before % 64 != (uintptr_t)after % 64)
        return false;
    g_autofree char *first = old->code ? fingerprint_of(old->code, before) : NULL;
    g_autofree char *second = first && new->code ? fingerprint_of(new->code, after) : NULL;
    return first && g_strcmp0(first, second) == 0;
}

static const Kernel *llama_cpps_choice(const Catalog *catalog, const Kernel *like) {
    const Kernel *best = NULL;
    for (guint i = 0; i < catalog->kernels->len; i++) {
        const Kernel *kernel = catalog->kernels->pdata[i];
        if (kernel->op == like->op && strcmp(kernel->format->name, like->format->name) == 0 &&
            (!best || kernel->preference > best->preference))
            best = kernel;
    }
    return best;
}

static const Kernel *preferred(const Side *side, const Kernel *like, bool may_repack) {
    if (side->ggml_hash)
        return llama_cpps_choice(side->catalog, like);
    const pb_catalog *own = side->build.catalog;
    for (const pb_format *const *format = own->formats; format < own->formats_end; format++) {
        if (strcmp((*format)->name, like->format->name) != 0)
            continue;
        const char *variant =
            build_preference(&side->build, *format, like->op, may_repack, side->catalog->features);
        g_autofree char *name =
            g_strjoin("/", like->format->name, pb_op_name(like->op), variant, NULL);
        return catalog_find(side->catalog, name);
    }
    return NULL;
}

// One for each choice that changed, among the formats and ops of the old build.
static GArray *changed_preferences(const Side *old, const Side *new) {
    GArray *pairs = g_array_new(false, false, sizeof(KernelPair));
    for (guint i = 0; i < old->catalog->kernels->len; i++) {
        const Kernel *before = old->catalog->kernels->pdata[i];
        for (int may_repack = 0;
             may_repack <= (op_takes_matrix(before->op) && !op_takes_batch(before->op));
             may_repack++) {
            const Kernel *after = preferred(old, before, may_repack) == before
                                      ? preferred(new, before, may_repack)
                                      : NULL;
            if (!after || strcmp(after->name, before->name) == 0)
                continue;
            g_autofree char *name =
                g_strdup_printf("%s/%s/(preferred%s)", before->format->name, pb_op_name(before->op),
                                may_repack ? "_repacked" : "");
            g_autofree char *detail =
                g_strdup_printf("was %s, now %s", before->variant, after->variant);
            g_array_append_vals(
                pairs,
                &(KernelPair){before, after, g_intern_string(name), g_intern_string(detail), false},
                1);
        }
    }
    return pairs;
}

static void include(const Side *side, const char *name) {
    const Kernel *kernel = catalog_find(side->catalog, name);
    g_autofree char *obstacle = kernel ? catalog_obstacle(side->catalog, kernel) : NULL;
    if (kernel && !obstacle && !kernel_named(side->kernels, name))
        g_ptr_array_add(side->kernels, (void *)(uintptr_t)kernel);
}

static void include_both(const Side *side, const KernelPair *pair) {
    include(side, pair->old->name);
    include(side, pair->new->name);
}

void add_preferred_rivals(const Side *old, const Side *new) {
    g_autoptr(GArray) choices = changed_preferences(old, new);
    for (guint i = 0; i < choices->len; i++) {
        const KernelPair *pair = &g_array_index(choices, KernelPair, i);
        if (!kernel_named(old->kernels, pair->old->name) &&
            !kernel_named(new->kernels, pair->new->name))
            continue;
        include_both(old, pair);
        include_both(new, pair);
    }
}

GArray *pair_up(const Side *old, const Side *new, Comparison *comparison) {
    GArray *pairs = changed_preferences(old, new);
    for (guint i = pairs->len; i-- > 0;) {
        const KernelPair *pair = &g_array_index(pairs, KernelPair, i);
        if (!kernel_named(old->kernels, pair->old->name) ||
            !kernel_named(new->kernels, pair->new->name))
            g_array_remove_index(pairs, i);
    }
    for (guint i = 0; i < new->kernels->len; i++) {
        const Kernel *after = new->kernels->pdata[i],
                     *before = kernel_named(old->kernels, after->name);
        if (!before)
            continue;
        KernelPair pair = {before, after, g_intern_string(after->name), NULL, false};
        const guint pairs_before = pairs->len;
        if (!same_code(old, before->function.address, new, after->function.address))
            g_array_append_val(pairs, pair);
        pair.of_repacks = true;
        if (before->repack && after->repack && !new->ggml_hash &&
            !same_code(old, (void *)before->repack, new, (void *)after->repack))
            g_array_append_val(pairs, pair);
        if (comparison && pairs->len == pairs_before)
            comparison_add_untimed(comparison, after->name, SAME, SAME_CODE);
    }
    return pairs;
}
