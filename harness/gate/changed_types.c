#include "gate/changed_types.h"

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_once(GPtrArray *names, const char *name) {
    void *interned = (void *)(uintptr_t)g_intern_string(name);
    if (!g_ptr_array_find(names, interned, NULL))
        g_ptr_array_add(names, interned);
}

// tq1_0 does not name q1_0.
static int mentions(const char *function, const char *type) {
    int count = 0;
    for (const char *at = function; (at = strstr(at, type)); at++)
        count += at == function || !g_ascii_isalpha(at[-1]);
    return count;
}

// Any type's matmul may run a function that names only its activations, as
// ggml_quantize_mat_q8_K_4x8 does. A second mention is of weights, and a row's quantiser is
// verified by itself.
static bool serves_products_with(const char *function, const pb_format *activations) {
    return activations && mentions(function, activations->name) == 1 &&
           !strstr(function, "quantize_row_");
}

static bool is_activations(const Catalog *catalog, const char *type) {
    for (guint i = 0; i < catalog->kernels->len; i++) {
        const pb_format *format = ((const Kernel *)catalog->kernels->pdata[i])->format;
        if (format->activations && strcmp(format->activations->name, type) == 0)
            return true;
    }
    return false;
}

// ggml_gemm_q4_0_8x8_q8_0 belongs to q4_0 alone. Returns whether it belongs to any type.
static bool add_types_of(GPtrArray *types, const char *function, const Catalog *catalog) {
    bool found = false;
    for (int activations = 0; activations < 2 && !found; activations++) {
        for (guint i = 0; i < catalog->kernels->len; i++) {
            const pb_format *format = ((const Kernel *)catalog->kernels->pdata[i])->format;
            if ((mentions(function, format->name) &&
                 is_activations(catalog, format->name) == activations) ||
                (activations && serves_products_with(function, format->activations))) {
                add_once(types, format->name);
                found = true;
            }
        }
    }
    return found;
}

// A graph can reach all of ggml, so a matmul's code is known only by its functions' names.
static void add_by_name(GPtrArray *types, GPtrArray *strays, const Side *old, const Side *new) {
    g_autoptr(GHashTable) before = fingerprints_by_name(old->code),
                          after = fingerprints_by_name(new->code);
    GHashTableIter each;
    g_hash_table_iter_init(&each, after);
    for (void *function, *fingerprint; g_hash_table_iter_next(&each, &function, &fingerprint);)
        if (g_strcmp0(fingerprint, g_hash_table_lookup(before, function)) != 0 &&
            !add_types_of(types, function, new->catalog))
            add_once(strays, function);
}

GPtrArray *changed_types(const Side *old, const Side *new, GPtrArray *strays) {
    GPtrArray *types = g_ptr_array_new();
    for (guint i = 0; i < old->catalog->kernels->len; i++) {
        const Kernel *before = old->catalog->kernels->pdata[i];
        if (!catalog_find(new->catalog, before->name))
            add_once(types, before->format->name);
    }
    for (guint i = 0; i < new->catalog->kernels->len; i++) {
        const Kernel *after = new->catalog->kernels->pdata[i],
                     *before = catalog_find(old->catalog, after->name);
        if (!before || (!op_takes_batch(after->op) &&
                        !same_code(old, before->function.address, new, after->function.address)))
            add_once(types, after->format->name);
    }
    add_by_name(types, strays, old, new);
    g_ptr_array_sort(types, by_text);
    g_ptr_array_sort(strays, by_text);
    return types;
}
