#include "sources/build.h"

#include "platform/fail.h"
#include "platform/placement.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <library/preference.h>
#include <packbench.h>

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
    if (catalog->interface_version != PB_INTERFACE_VERSION)
        fail("'%s' has version %d of the kernel interface, and this packbench has version %d. "
             "Compare builds of one version, with that version's packbench, or compare stored runs",
             path, catalog->interface_version, PB_INTERFACE_VERSION);
    return (Build){library, g_intern_string(copy), catalog};
}

#define FUNCTION_OF(build, name) ((__typeof__(name) *)dlsym((build)->library, #name))

// Programs call packbench.h, which can answer only for the real CPU.
const char *build_preference(const Build *build, const pb_format *format, pb_op op, bool may_repack,
                             pb_features features) {
    if (!FUNCTION_OF(build, packbench_preferred) || !FUNCTION_OF(build, pb_preferred))
        return NULL;
    if (features != pb_cpu_features()) {
        const pb_kernel *kernel =
            FUNCTION_OF(build, pb_preferred)(format, op, features, may_repack);
        return kernel ? kernel->variant : NULL;
    }
    return FUNCTION_OF(build, packbench_variant)(
        may_repack ? FUNCTION_OF(build, packbench_preferred_repacked)(format->name)
                   : FUNCTION_OF(build, packbench_preferred)(format->name, pb_op_name(op)));
}
