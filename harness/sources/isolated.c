#include "sources/isolated.h"

#include "platform/elf_file.h"
#include "platform/fail.h"
#include "platform/placement.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <errno.h>

#define BASE "libggml-base"

bool is_ggml_library(const char *path) {
    g_auto(GStrv) symbols = elf_symbols_like(path, true, "^ggml_");
    return *symbols != NULL;
}

static char *mention_of_base(GMappedFile *file) {
    const Section strings = elf_section(file, ".dynstr");
    char *name = NULL;
    while ((name = section_next_string(strings, name)) && !g_str_has_prefix(name, BASE))
        ;
    return name;
}

// Interned, or NULL if the library needs none. Older builds keep it one folder up.
static const char *find_base(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *name = file ? mention_of_base(file) : NULL;
    if (!name)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    for (const char *const *way = (const char *const[]){"", "..", NULL}; *way; way++) {
        g_autofree char *base = g_build_filename(folder, *way, name, NULL);
        if (g_file_test(base, G_FILE_TEST_IS_REGULAR))
            return g_intern_string(base);
    }
    fail("'%s' needs %s, which is not beside it. Copy all of the build's libggml* files", path,
         name);
}

// The loader keeps one library for each soname, and one object for each of C++'s unique symbols.
// So the copy calls libggml-base by a name of its own, and has no such symbols.
static const char *private_copy(const char *path, int number) {
    g_autofree char *original = copy_to_memory(path); // which can be opened for writing
    g_autoptr(GMappedFile) file = original ? g_mapped_file_new(original, true, NULL) : NULL;
    if (!file)
        fail("cannot load a copy of '%s': %s", path, g_strerror(errno));
    g_autofree char *own_name = g_strdup_printf("%0*d", (int)strlen(BASE), number);
    char *name = mention_of_base(file);
    if (name)
        memcpy(name, own_name, sizeof BASE - 1);
    const ElfSymbols symbols = elf_symbol_table(file);
    for (size_t i = 0; i < symbols.count; i++) {
        unsigned char *kind = &symbols.entries[i].st_info;
        if (ELF64_ST_BIND(*kind) == STB_GNU_UNIQUE)
            *kind = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(*kind));
    }
    g_autofree char *copy =
        bytes_to_memory(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    if (!copy)
        fail("cannot load a copy of '%s': %s", path, g_strerror(errno));
    return g_intern_string(copy);
}

static void *open_privately(const char *path) {
    static int opened;
    const GgmlFiles originals = {path, find_base(path)};
    IsolatedGgml *build = g_new0(IsolatedGgml, 1);
    build->identity = ggml_identity(originals);
    build->copies.cpu = private_copy(path, ++opened);
    if (originals.base) {
        build->copies.base = private_copy(originals.base, opened);
        library_open(build->copies.base, originals.base);
    }
    build->library = library_open(build->copies.cpu, path);
    g_dataset_set_data(build->library, "isolated", build);
    return build->library;
}

static bool owns(const IsolatedGgml *build, const void *address) {
    const struct link_map *owner = library_around(address);
    return owner && (g_strcmp0(owner->l_name, build->copies.cpu) == 0 ||
                     g_strcmp0(owner->l_name, build->copies.base) == 0);
}

// Reads back where the loader has pointed each reference. Weak symbols are C++'s templates, which
// the standard library may supply.
static void check_references(const IsolatedGgml *build, const char *copy, const char *section) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(copy, false, NULL);
    const ElfSymbols symbols = elf_symbol_table(file);
    const Section table = elf_section(file, section);
    const uintptr_t base = library_map(load_library(copy))->l_addr;
    for (const ElfW(Rela) *entry = (void *)table.begin; entry < (ElfW(Rela) *)(void *)table.end;
         entry++) {
        const size_t index = ELF64_R_SYM(entry->r_info);
        if (!index || index >= symbols.count ||
            ELF64_ST_BIND(symbols.entries[index].st_info) == STB_WEAK ||
            ELF64_ST_TYPE(symbols.entries[index].st_info) == STT_TLS)
            continue;
        const char *name = elf_symbol_name(symbols, index);
        const void *target = *(void *const *)(base + entry->r_offset);
        if ((g_str_has_prefix(name, "ggml_") || owns(build, dlsym(build->library, name))) &&
            !owns(build, target))
            fail("'%s' would not run its own code: its %s comes from '%s'. Name the build's folder "
                 "or its libggml-cpu*.so, and preload no ggml",
                 build->path, name,
                 library_around(target) ? library_around(target)->l_name : "nowhere");
    }
}

const IsolatedGgml *isolated_ggml_open(const char *path, bool threaded) {
    const void *library = ggml_find_library(path, open_privately);
    IsolatedGgml *build = g_dataset_get_data(library, "isolated");
    build->path = path;
    for (const char *const *copy = (const char *[]){build->copies.cpu, build->copies.base, NULL};
         *copy; copy++) {
        check_references(build, *copy, ".rela.dyn");
        check_references(build, *copy, ".rela.plt");
    }
    build->ggml = ggml_from_library(build->library, path, threaded);
    return build;
}

static void fill_tables(void *copy) {
    void (*init)(void) = dlsym(copy, "ggml_cpu_init");
    if (init)
        init();
}

// An older libggml-base has the table of halves, which nothing would fill in a copy of it.
static bool works_in_a_copy(const IsolatedGgml *build, const void *function) {
    const struct link_map *home = library_around(function);
    return owns(build, function) &&
           (home == library_map(build->library) ||
            home != library_around(dlsym(build->library, "ggml_table_f32_f16")));
}

void catalog_add_isolated_ggml(Catalog *catalog, const IsolatedGgml *build,
                               const GPtrArray *formats) {
    catalog_add_ggml_kernels(catalog, build->ggml, formats);
    json_object_update(json_object_get(catalog->sources, GGML_VARIANT), build->identity);
    start_relocated_copies_with(fill_tables);
    for (guint i = 0; i < catalog->kernels->len; i++) {
        Kernel *kernel = catalog->kernels->pdata[i];
        kernel->relocatable = !kernel->repack && works_in_a_copy(build, kernel->function.address);
    }
}
