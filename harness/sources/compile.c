#include "sources/compile.h"

#include "platform/elf_file.h"
#include "platform/fail.h"
#include "platform/placement.h"
#include "platform/process.h"
#include "sources/library.h"
#include "sources/provenance.h"

#include <unistd.h>

#ifdef __x86_64__
#define FOR_THIS_CPU "-march=native"
#define GGML_ARCH "x86"
#else
#define FOR_THIS_CPU "-mcpu=native"
#define GGML_ARCH "arm"
#endif

typedef struct {
    const char *suffixes, *compiler_variable, *compiler, *standard, *flags_variable;
} Language;

static const Language *language_of(const char *file) {
    static const Language languages[] = {
        {"\\.c\\z", "CC", "cc", "", "CFLAGS"},
        {"\\.(cpp|cc|cxx)\\z", "CXX", "c++", "-std=gnu++17", "CXXFLAGS"}};
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (g_regex_match_simple(languages[i].suffixes, file, G_REGEX_RAW, 0))
            return &languages[i];
    return NULL;
}

static const char *from_environment(const char *name, const char *otherwise) {
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

// What a release build of ggml's CPU backend has. The last folder lets a copy of an arch/ file
// find its "../../quants.h".
static char *flags_for_ggml(const char *file, void *ggml) {
    g_autofree char *source = ggml_source_around(file);
    if (!source && ggml)
        source = ggml_source_of(ggml);
    g_autofree char *at = source ? g_shell_quote(source) : NULL;
    return !at ? g_strdup("")
               : g_strdup_printf("-DNDEBUG -D_GNU_SOURCE -I%s/include -I%s/src -I%s/src/ggml-cpu "
                                 "-I%s/src/ggml-cpu/arch/" GGML_ARCH,
                                 at, at, at, at);
}

// The variables are split as a shell would split them, but no shell runs. The user's flags come
// last, to win.
GStrv compile_command(const char *file, pb_op op, void *ggml) {
    const Language *language = language_of(file);
    if (!language)
        return NULL;
    const char *own_flags = op_of(op)->compiler_flags;
    g_autofree char *for_ggml = flags_for_ggml(file, ggml);
    g_autofree char *line =
        g_strjoin(" ", from_environment(language->compiler_variable, language->compiler),
                  language->standard, "-O3", FOR_THIS_CPU, own_flags ? own_flags : "", for_ggml,
                  from_environment(language->flags_variable, ""), NULL);
    char **command;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(line, NULL, &command, &error))
        fail("cannot read %s and %s: %s", language->compiler_variable, language->flags_variable,
             error->message);
    return command;
}

// A file that uses nothing of ggml's is not linked to it, and so is not taken for a part of it.
static GStrv with_files(char **command, const char *file, void *ggml, const char *built) {
    g_autofree char *source = plain_path(file);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)(void *)command);
    g_strv_builder_add_many(builder, "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", built, source,
                            "-lm", NULL);
    if (ggml) {
        const GgmlFiles files = ggml_files(ggml);
        g_strv_builder_add_many(builder, "-Wl,--as-needed", files.cpu, files.base, NULL);
    }
    return g_strv_builder_end(builder);
}

static bool finds_headers(const char *file, void *ggml) {
    g_autofree char *flags = flags_for_ggml(file, ggml);
    return *flags;
}

static _Noreturn void fail_with_advice(const char *file, void *ggml) {
    fail("cannot compile '%s': see the compiler's errors above. To add a flag, put "
         "%s='-I FOLDER -D NAME' before the command%s",
         file, language_of(file)->flags_variable,
         finds_headers(file, ggml) ? ""
         : ggml ? ". ggml's headers were not found from --ggml: give it the folder that cmake "
                  "made, or add them as flags"
                : ". For ggml's headers and symbols, add --ggml BUILD");
}

// Returns the path of the library, in memory.
static char *compile(const char *file, char **command, void *ggml) {
    g_autoptr(GError) error = NULL;
    sigset_t mask = defer_interrupts(); // until the folder is gone; the compiler still takes them
    g_autofree char *folder = g_dir_make_tmp("packbench-XXXXXX", &error);
    if (!folder)
        fail("cannot compile '%s': %s", file, error->message);
    g_autofree char *built = g_build_filename(folder, "kernel.so", NULL);
    g_auto(GStrv) arguments = with_files(command, file, ggml, built);
    int status;
    const bool ran =
        g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                     restore_interrupts, &mask, NULL, NULL, &status, &error);
    char *copy = ran && status == 0 ? copy_to_memory(built) : NULL;
    unlink(built);
    rmdir(folder);
    restore_interrupts(&mask);
    if (!ran)
        fail("cannot compile '%s': %s", file, error->message);
    if (!copy)
        fail_with_advice(file, ggml);
    return copy;
}

// ggml's files take many seconds to compile, and one of them holds many kernels.
void *compile_and_load(const char *file, char **command, void *ggml) {
    static GData *loaded;
    g_autofree char *flags = g_strjoinv("\n", command), *key = g_strjoin("\n", file, flags, NULL);
    if (!g_datalist_get_data(&loaded, key)) {
        g_autofree char *copy = compile(file, command, ggml);
        g_auto(GStrv) needed = elf_symbols_like(copy, false, "^ggml_|^(de)?quantize_row_");
        if (*needed && !ggml)
            fail("'%s' uses ggml's %s: add --ggml BUILD", file, *needed);
        g_datalist_set_data(&loaded, key, library_open(copy, file));
    }
    return g_datalist_get_data(&loaded, key);
}
