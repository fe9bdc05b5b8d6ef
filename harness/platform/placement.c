#include "platform/placement.h"

#include "platform/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <glib.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, PAGE = 4096 };

uint8_t *arena_new(size_t bytes, bool asks_for_huge_pages) {
    uint8_t *mapped = mmap(NULL, bytes + 2 * (size_t)HUGE_PAGE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        system_failure("allocate the working set");
    uint8_t *arena = mapped + -(uintptr_t)mapped % HUGE_PAGE;
    if (asks_for_huge_pages)
        madvise(arena, bytes + HUGE_PAGE, MADV_HUGEPAGE);
    for (size_t i = 0; i < bytes; i += PAGE)
        arena[i] = 0;
    return arena;
}

void *load_library(const char *path) {
    fenv_t environment;
    fegetenv(&environment);
    void *library = dlopen(path, RTLD_NOW);
    fesetenv(&environment);
    return library;
}

// The descriptor stays open: its number is the copy's name, and names must differ.
char *bytes_to_memory(const void *contents, size_t bytes) {
    const int file = memfd_create("kernels", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    errno = EFBIG; // which a short write does not set
    if (write(file, contents, bytes) != (ssize_t)bytes)
        return NULL;
    return g_strdup_printf("/proc/self/fd/%d", file);
}

char *copy_to_memory(const char *path) {
    g_autofree char *contents = NULL;
    size_t bytes;
    return g_file_get_contents(path, &contents, &bytes, NULL) ? bytes_to_memory(contents, bytes)
                                                              : NULL;
}

static void (*start_copy)(void *library);

void start_relocated_copies_with(void (*start)(void *library)) {
    start_copy = start;
}

// A fork keeps its parent's addresses, and an exec keeps the same physical pages of the file.
static struct link_map *load_copy(const char *path, uint64_t random) {
    g_autofree char *name = copy_to_memory(path);
    // Reserving space first shifts where the copy lands.
    if (!name || mmap(NULL, HUGE_PAGE + random % 4096 * PAGE, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        return NULL;
    void *library = load_library(name);
    struct link_map *copy = NULL;
    if (library)
        dlinfo(library, RTLD_DI_LINKMAP, &copy);
    if (library && start_copy)
        start_copy(library);
    return copy;
}

void *relocated(void *function, uint64_t random) {
    static GHashTable *copies;
    if (!copies)
        copies = g_hash_table_new(NULL, NULL);
    Dl_info info;
    struct link_map *original;
    if (!dladdr1(function, &info, (void **)&original, RTLD_DL_LINKMAP))
        return function;
    if (!g_hash_table_contains(copies, original))
        g_hash_table_insert(copies, original, load_copy(original->l_name, random));
    const struct link_map *copy = g_hash_table_lookup(copies, original);
    return copy ? (char *)function + (ptrdiff_t)(copy->l_addr - original->l_addr) : function;
}
