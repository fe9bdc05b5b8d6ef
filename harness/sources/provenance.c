#include "sources/provenance.h"

#include "platform/elf_file.h"
#include "platform/json_text.h"
#include "sources/library.h"

#include <dlfcn.h>

static const char *absolute_name(const struct link_map *library) {
    g_autofree char *path = g_canonicalize_filename(library->l_name, NULL);
    return g_intern_string(path);
}

GgmlFiles ggml_files(void *library) {
    const struct link_map *cpu = library_map(library);
    const struct link_map *base = library_around(dlsym(library, "ggml_get_type_traits"));
    return (GgmlFiles){absolute_name(cpu), base && base != cpu ? absolute_name(base) : NULL};
}

static bool has(const char *folder, const char *file) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static char *if_source(const char *folder) {
    return has(folder, "include/ggml.h") ? g_strdup(folder) : NULL;
}

// The first answer for a folder above `file`, nearest first.
static char *search_upwards(const char *file, char *(*look_in)(const char *folder)) {
    g_autofree char *folder = g_canonicalize_filename(file, NULL);
    char *found = NULL;
    for (char *slash; !found && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        found = look_in(folder);
    }
    return found;
}

char *ggml_source_around(const char *file) {
    return search_upwards(file, if_source);
}

// cmake notes where the source is. A copied build may still lie in ggml's tree or llama.cpp's, and
// an installed one has the public headers.
static char *source_seen_from(const char *folder) {
    g_autofree char *cache_path = g_build_filename(folder, "CMakeCache.txt", NULL), *cache = NULL;
    g_auto(GStrv) parts = g_file_get_contents(cache_path, &cache, NULL, NULL)
                              ? g_regex_split_simple("^ggml_SOURCE_DIR:\\w+=(.*)$", cache,
                                                     G_REGEX_RAW | G_REGEX_MULTILINE, 0)
                              : NULL;
    char *noted = parts && g_strv_length(parts) > 1 ? if_source(parts[1]) : NULL;
    g_autofree char *vendored = g_build_filename(folder, "ggml", NULL);
    return noted ?: if_source(folder) ?: if_source(vendored);
}

char *ggml_source_of(void *library) {
    return search_upwards(ggml_files(library).cpu, source_seen_from);
}

// Each compiler leaves a line in the file. The C library's start-up code always leaves gcc's.
static json_t *compiler_of(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const Section lines = file ? elf_section(file, ".comment") : (Section){0};
    g_autoptr(GRegex) syntax =
        g_regex_new("^GCC: \\(.*\\) ([\\d.]+)|clang version ([\\d.]+)", G_REGEX_RAW, 0, NULL);
    g_autofree char *gcc = NULL, *clang = NULL;
    for (char *line = NULL; !clang && (line = section_next_string(lines, line));) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(syntax, line, 0, &match))
            continue;
        const bool is_gcc = g_str_has_prefix(line, "GCC");
        char **name = is_gcc ? &gcc : &clang;
        g_free(*name);
        *name = g_match_info_expand_references(match, is_gcc ? "gcc \\1" : "clang \\2", NULL);
    }
    return json_text(clang ?: gcc ?: "unknown");
}

static void add_file(GChecksum *digest, const char *path) {
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, false, NULL) : NULL;
    if (file)
        g_checksum_update(digest, (guchar *)g_mapped_file_get_contents(file),
                          (gssize)g_mapped_file_get_length(file));
}

json_t *ggml_identity(GgmlFiles files) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    add_file(digest, files.cpu);
    add_file(digest, files.base);
    return json_pack("{s:o, s:s}", "compiler", compiler_of(files.cpu), "sha256",
                     g_checksum_get_string(digest));
}
