#include "claims/claim.h"

#include "measure/plan.h"
#include "platform/fail.h"
#include "sources/user.h"

#include <library/preference.h>

const Article ternary_article = {
    "ternary packing",
    "\"Packing Ternary Numbers in 8-bit Bytes for SIMD Unpacking\", which retells the technique of "
    "llama.cpp pull request 8151. Any slips belong to the retelling, not to ggml's code"};
const Article cast_article = {"bit cast", "tfernd, \"Optimized Bit-Packing: Replacing Subtraction "
                                          "with Zero-Cost Type Reinterpretation\""};

extern const Claim *const first_claim[] __asm__("__start_claims");
extern const Claim *const claims_end[] __asm__("__stop_claims");

static int by_order(const void *a, const void *b) {
    return (*(const Claim *const *)a)->order - (*(const Claim *const *)b)->order;
}

static gboolean has_id(const void *claim, const void *id) {
    return strcmp(((const Claim *)claim)->id, id) == 0;
}

static _Noreturn void reject_id(const GPtrArray *claims, const char *id) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < claims->len; i++)
        g_string_append_printf(known, "\n  %s", ((const Claim *)claims->pdata[i])->id);
    fail("unknown claim '%s'. The claims are:%s", id, known->str);
}

GPtrArray *claims_select(char *const *ids) {
    GPtrArray *claims = g_ptr_array_new();
    for (const Claim *const *claim = first_claim; claim < claims_end; claim++)
        g_ptr_array_add(claims, (void *)(uintptr_t)*claim);
    g_ptr_array_sort(claims, by_order);
    for (char *const *id = ids; *id; id++)
        if (!g_ptr_array_find_with_equal_func(claims, *id, has_id, NULL))
            reject_id(claims, *id);
    for (guint i = claims->len; *ids && i-- > 0;)
        if (!g_strv_contains((const char *const *)ids, ((const Claim *)claims->pdata[i])->id))
            g_ptr_array_remove_index(claims, i);
    return claims;
}

static bool is_preferred(const Kernel *kernel, pb_features features) {
    const pb_kernel *preferred = pb_preferred(kernel->format, kernel->op, features, true);
    return preferred && strcmp(preferred->variant, kernel->variant) == 0;
}

static bool needs(const Claim *claim, const Kernel *kernel, pb_features features) {
    return claim->kernels && kernel_fits(kernel, claim->kernels) &&
           (!claim->preferred_only || kernel_is_users(kernel) || is_preferred(kernel, features));
}

GPtrArray *claims_kernels(const GPtrArray *claims, const Catalog *catalog) {
    GPtrArray *kernels = g_ptr_array_new();
    for (guint k = 0; k < catalog->kernels->len; k++) {
        Kernel *kernel = catalog->kernels->pdata[k];
        bool needed = false;
        for (guint c = 0; c < claims->len; c++)
            needed |= needs(claims->pdata[c], kernel, catalog->features);
        g_autofree char *obstacle = needed ? catalog_obstacle(catalog, kernel) : NULL;
        if (needed && !obstacle)
            g_ptr_array_add(kernels, kernel);
    }
    return kernels;
}

// The first claim that times this kernel; NULL if none does.
static const Claim *timer_of(const GPtrArray *claims, const Kernel *kernel, pb_features features) {
    for (guint c = 0; c < claims->len; c++) {
        const Claim *claim = claims->pdata[c];
        if (claim->sizes && needs(claim, kernel, features))
            return claim;
    }
    return NULL;
}

GPtrArray *claims_plan(const GPtrArray *claims, const GPtrArray *kernels,
                       const Conditions *conditions) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    for (guint next = 0; next < kernels->len;) {
        const Kernel *like = kernels->pdata[next];
        g_autoptr(GPtrArray) rivals = g_ptr_array_new();
        for (; next < kernels->len && kernels_share_work(kernels->pdata[next], like); next++)
            if (timer_of(claims, kernels->pdata[next], conditions->features))
                g_ptr_array_add(rivals, kernels->pdata[next]);
        if (rivals->len == 0)
            continue;
        const Claim *claim = timer_of(claims, rivals->pdata[0], conditions->features);
        g_autoptr(GArray) sizes = claim->sizes(conditions);
        Conditions chosen = *conditions;
        chosen.columns = claim->columns;
        chosen.has_usual_sizes = chosen.has_usual_columns = false;
        GPtrArray *planned = plan_groups(rivals, sizes, NULL, &chosen, NULL);
        g_ptr_array_extend_and_steal(groups, planned);
    }
    return groups;
}

static void result_clear(void *result) {
    finding_clear(&((Result *)result)->finding);
}

GArray *claims_test(const GPtrArray *claims, const Lab *lab) {
    GArray *results = g_array_new(false, false, sizeof(Result));
    g_array_set_clear_func(results, result_clear);
    for (guint i = 0; i < claims->len; i++) {
        Result result = {claims->pdata[i], finding_new()};
        result.claim->test(lab, &result.finding);
        if (result.finding.ruling == HOLDS || result.finding.ruling == UNTESTED)
            g_clear_pointer(&result.finding.correction, g_free);
        g_array_append_val(results, result);
    }
    return results;
}
