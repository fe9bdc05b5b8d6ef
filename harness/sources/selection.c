#include "sources/selection.h"

#include "platform/fail.h"
#include "sources/user.h"
#include "verify/verify.h"

// Any at all if `rival` is NULL.
static bool has_users_kernel(const Catalog *catalog, const Kernel *rival) {
    for (guint i = 0; i < catalog->kernels->len; i++)
        if (kernel_is_users(catalog->kernels->pdata[i]) &&
            (!rival || kernels_share_work(catalog->kernels->pdata[i], rival)))
            return true;
    return false;
}

static bool is_in_model(const GArray *tensors, const Kernel *kernel) {
    for (guint i = 0; i < tensors->len; i++)
        if (strcmp(g_array_index(tensors, Tensor, i).format->family, kernel->format->family) == 0)
            return true;
    return false;
}

static bool is_on_request(const Kernel *kernel) {
    return kernel->format->on_request || reference_is_borrowed(kernel);
}

GPtrArray *select_kernels(const Catalog *catalog, char *const *patterns, const GArray *tensors,
                          bool everything) {
    g_autoptr(GPtrArray) named = catalog_match(catalog, patterns);
    const bool brought_kernels = has_users_kernel(catalog, NULL);
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < catalog->kernels->len; i++) {
        Kernel *kernel = catalog->kernels->pdata[i];
        const bool wanted = *patterns
                                ? kernel_is_users(kernel) || g_ptr_array_find(named, kernel, NULL)
                            : brought_kernels ? has_users_kernel(catalog, kernel)
                            : tensors->len    ? is_in_model(tensors, kernel)
                                              : everything || !is_on_request(kernel);
        if (wanted)
            g_ptr_array_add(selected, kernel);
    }
    return selected;
}

static bool can_run(const Catalog *catalog, const Kernel *kernel) {
    g_autofree char *obstacle = catalog_obstacle(catalog, kernel);
    return !obstacle;
}

GPtrArray *select_runnable(const Catalog *catalog, const GPtrArray *selected) {
    GPtrArray *runnable = g_ptr_array_new();
    g_autoptr(GString) isas = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint on_gpu = 0;
    for (guint i = 0; i < selected->len; i++) {
        Kernel *kernel = selected->pdata[i];
        if (can_run(catalog, kernel))
            g_ptr_array_add(runnable, kernel);
        else if (kernel->device)
            on_gpu++;
        else if (g_hash_table_add(seen, kernel->isa))
            g_string_append_printf(isas, "%s%s", isas->len ? ", " : "", kernel->isa);
    }
    if (runnable->len == 0) {
        const Kernel *first = selected->pdata[0];
        g_autofree char *reason = catalog_obstacle(catalog, first);
        fail("none of the selected kernels can run here. For %s, %s", first->name, reason);
    }
    const guint on_cpu = selected->len - runnable->len - on_gpu;
    if (on_cpu)
        catalog_warn(catalog,
                     "Skipped %u kernel%s that this CPU lacks the features for, or that "
                     "--without masks (%s). 'packbench list' gives each one's reason.",
                     on_cpu, on_cpu == 1 ? "" : "s", isas->str);
    g_autofree char *obstacle = on_gpu ? catalog_gpu_obstacle(catalog) : NULL;
    if (obstacle)
        catalog_warn(catalog, "Skipped %u CUDA kernel%s: %s.", on_gpu, on_gpu == 1 ? "" : "s",
                     obstacle);
    return runnable;
}

static gboolean shares_work(const void *a, const void *b) {
    return kernels_share_work(a, b);
}

GPtrArray *select_rivals(const Catalog *catalog, GPtrArray *chosen) {
    GPtrArray *rivals = g_ptr_array_new();
    for (guint i = 0; i < catalog->kernels->len; i++) {
        Kernel *kernel = catalog->kernels->pdata[i];
        // In this order: to ask whether a CUDA kernel can run is to start CUDA.
        if (g_ptr_array_find_with_equal_func(chosen, kernel, shares_work, NULL) &&
            can_run(catalog, kernel))
            g_ptr_array_add(rivals, kernel);
    }
    return rivals;
}

const Kernel *first_outside_model(const GPtrArray *kernels, const GArray *tensors,
                                  bool users_only) {
    for (guint i = 0; tensors->len && i < kernels->len; i++) {
        const Kernel *kernel = kernels->pdata[i];
        if (!is_in_model(tensors, kernel) && (!users_only || kernel_is_users(kernel)))
            return kernel;
    }
    return NULL;
}
