#include "sources/build.h"

#include "platform/fail.h"
#include "platform/placement.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <errno.h>

const pb_catalog *build_open(const char *path) {
    g_autofree char *copy = copy_to_memory(path);
    if (!copy)
        fail("cannot load a copy of '%s': %s", path, g_strerror(errno));
    const pb_catalog *(*get_catalog)(void);
    *(void **)&get_catalog = dlsym(library_open(copy, path), "pb_get_catalog");
    if (!get_catalog)
        fail("'%s' is not a build of libpackbench.so: it has no pb_get_catalog", path);
    const pb_catalog *catalog = get_catalog();
    if (catalog->interface_version != PB_INTERFACE_VERSION)
        fail("'%s' has version %d of the kernel interface, and this packbench has version %d. "
             "Compare builds of one version, with that version's packbench, or compare stored runs",
             path, catalog->interface_version, PB_INTERFACE_VERSION);
    return catalog;
}
