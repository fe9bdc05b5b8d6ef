#include "sources/build.h"

#include "platform/fail.h"
#include "platform/placement.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <library/preference.h>
#include <packbench.h>

// Types only grow at their end, and what an older build lacks reads as zeros.
static void *widened(const void *entry, size_t its_bytes, size_t our_bytes) {
    return memcpy(g_malloc0(our_bytes), entry, its_bytes);
}

static const pb_format *counterpart(const pb_catalog *from, const pb_format *format,
                                    const pb_catalog *to) {
    for (ptrdiff_t i = 0; i < from->formats_end - from->formats; i++)
        if (from->formats[i] == format)
            return to->formats[i];
    return NULL;
}

// Version 1 did not state its sizes.
static const pb_catalog *in_todays_types(const pb_catalog *old) {
    if (old->interface_version == PB_INTERFACE_VERSION)
        return old;
    const bool is_first = old->interface_version == 1;
    const size_t format_bytes = is_first ? offsetof(pb_format, value_table) : old->format_bytes;
    const size_t kernel_bytes = is_first ? offsetof(pb_kernel, tile_rows) : old->kernel_bytes;
    const size_t format_count = (size_t)(old->formats_end - old->formats);
    const size_t kernel_count = (size_t)(old->kernels_end - old->kernels);
    pb_format **formats = g_new(pb_format *, format_count);
    pb_kernel **kernels = g_new(pb_kernel *, kernel_count);
    pb_catalog *new = widened(old, offsetof(pb_catalog, formats), sizeof *new);
    new->formats_end = (new->formats = (const pb_format *const *)formats) + format_count;
    new->kernels_end = (new->kernels = (const pb_kernel *const *)kernels) + kernel_count;
    for (size_t i = 0; i < format_count; i++)
        formats[i] = widened(old->formats[i], format_bytes, sizeof(pb_format));
    for (size_t i = 0; i < format_count; i++)
        formats[i]->activations = counterpart(old, formats[i]->activations, new);
    for (size_t i = 0; i < kernel_count; i++) {
        kernels[i] = widened(old->kernels[i], kernel_bytes, sizeof(pb_kernel));
        kernels[i]->format = counterpart(old, kernels[i]->format, new);
    }
    static GSList *kept; // a build lasts as long as the process
    kept = g_slist_prepend(kept, new);
    return new;
}

Build build_open(const char *path) {
    g_autofree char *copy = copy_to_memory(path);
    if (!copy)
        fail("cannot load a copy of '%s': %s", path, g_strerror(errno));
    const pb_catalog *(*get_catalog)(void);
    void *library = library_open(copy, path);
    *(void **)&get_catalog = dlsym(library, "pb_get_catalog");
    if (!get_catalog)
        fail("'%s' is not a build of libpackbench.so: it has no pb_get_catalog", path);
    const pb_catalog *catalog = get_catalog();
    if (catalog->interface_version > PB_INTERFACE_VERSION)
        fail("'%s' has version %d of the kernel interface, and this packbench has version %d. "
             "Use the newer build's packbench",
             path, catalog->interface_version, PB_INTERFACE_VERSION);
    return (Build){library, g_intern_string(copy), in_todays_types(catalog), catalog};
}

#define FUNCTION_OF(build, name) ((__typeof__(name) *)dlsym((build)->library, #name))

// Programs call packbench.h, which can answer only for the real CPU.
const char *build_preference(const Build *build, const pb_format *format, pb_op op, bool may_repack,
                             pb_features features) {
    if (!FUNCTION_OF(build, packbench_preferred) || !FUNCTION_OF(build, pb_preferred))
        return NULL;
    if (features != pb_cpu_features()) {
        const pb_kernel *kernel = FUNCTION_OF(build, pb_preferred)(
            counterpart(build->catalog, format, build->own_catalog), op, features, may_repack);
        return kernel ? kernel->variant : NULL;
    }
    return FUNCTION_OF(build, packbench_variant)(
        may_repack ? FUNCTION_OF(build, packbench_preferred_repacked)(format->name)
                   : FUNCTION_OF(build, packbench_preferred)(format->name, pb_op_name(op)));
}
