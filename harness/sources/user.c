#include "sources/user.h"

#include "platform/fail.h"
#include "platform/json_text.h"
#include "platform/placement.h"
#include "platform/process.h"
#include "sources/ggml.h"
#include "sources/ggml_quirks.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <unistd.h>

#ifdef __x86_64__
#define FOR_THIS_CPU "-march=native"
#else
#define FOR_THIS_CPU "-mcpu=native"
#endif

#define SYMBOL "([A-Za-z_][A-Za-z0-9_]*)"
enum { MAX_SYMBOL = 100 };

static pb_op find_op(const pb_format *format, const char *name) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (pb_op op = 0; op < PB_OP_COUNT; op++) {
        if (!op_of(op)->suits(format))
            continue;
        if (strcmp(pb_op_name(op), name) == 0)
            return op;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", pb_op_name(op));
    }
    fail("--kernel: %s has no op '%s'; it has %s", format->name, name, known->str);
}

static const char *from_environment(const char *name, const char *otherwise) {
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

// CC and CFLAGS are split as a shell would split them, but no shell runs. CFLAGS come last, to win.
static char **compiler_command(pb_op op) {
    const char *own_flags = op_of(op)->compiler_flags;
    g_autofree char *line =
        g_strdup_printf("%s -O3 " FOR_THIS_CPU " %s %s", from_environment("CC", "cc"),
                        own_flags ? own_flags : "", from_environment("CFLAGS", ""));
    char **command;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(line, NULL, &command, &error))
        fail("cannot read CC and CFLAGS: %s", error->message);
    return command;
}

static void *compile_and_load(const char *file, char **command) {
    g_autoptr(GError) error = NULL;
    sigset_t mask = defer_interrupts(); // until the folder is gone; the compiler still takes them
    g_autofree char *folder = g_dir_make_tmp("packbench-XXXXXX", &error);
    if (!folder)
        fail("cannot compile '%s': %s", file, error->message);
    g_autofree char *built = g_build_filename(folder, "kernel.so", NULL);
    g_autofree char *source = plain_path(file);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)(void *)command);
    g_strv_builder_add_many(builder, "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", built, source,
                            "-lm", NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    int status;
    const bool ran =
        g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                     restore_interrupts, &mask, NULL, NULL, &status, &error);
    g_autofree char *copy = ran && status == 0 ? copy_to_memory(built) : NULL;
    unlink(built);
    rmdir(folder);
    restore_interrupts(&mask);
    if (!copy)
        fail("cannot compile '%s': %s", file,
             ran ? "see the compiler's errors above" : error->message);
    return library_open(copy, file);
}

// dlsym also searches the library's dependencies, where a name like `exp` would be found.
static void *own_symbol(void *library, const char *name) {
    void *address = dlsym(library, name);
    struct link_map *own, *owner;
    Dl_info info;
    dlinfo(library, RTLD_DI_LINKMAP, &own);
    return address && dladdr1(address, &info, (void **)&owner, RTLD_DL_LINKMAP) && owner == own
               ? address
               : NULL;
}

static void *required_symbol(void *library, const char *file, const char *name) {
    void *address = own_symbol(library, name);
    if (!address)
        fail("'%s' does not export the symbol '%s'. Check its spelling, and that it is not static",
             file, name);
    return address;
}

// A function that is named as ours are, pb_FORMAT_OP_VARIANT, has the repack of the same name.
static pb_repack_fn *find_repack(void *library, const char *file, const Kernel *kernel,
                                 const char *named) {
    if (named && !op_takes_matrix(kernel->op))
        fail("--kernel: a %s takes no repack, so leave out '+%s'", pb_op_name(kernel->op), named);
    if (named)
        return (pb_repack_fn *)required_symbol(library, file, named);
    g_autofree char *prefix =
        g_strdup_printf("pb_%s_%s_", kernel->format->name, pb_op_name(kernel->op));
    if (!op_takes_matrix(kernel->op) || !g_str_has_prefix(kernel->variant, prefix))
        return NULL;
    g_autofree char *name =
        g_strdup_printf("pb_%s_repack_%s", kernel->format->name, kernel->variant + strlen(prefix));
    return (pb_repack_fn *)own_symbol(library, name);
}

void catalog_add_user_kernel(Catalog *catalog, const char *spec) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^([^/=]+)/([^/=]+)=(.+):" SYMBOL "(?:\\+" SYMBOL ")?$", spec,
                             G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0);
    if (g_strv_length(parts) < 5)
        fail("--kernel %s: expected FORMAT/OP=FILE:SYMBOL, such as tq1_0/dot=mine.c:my_dot", spec);
    const char *file = parts[3], *symbol = parts[4];
    const pb_format *format = find_format(parts[1]);
    if (!format)
        fail("--kernel: unknown format '%s'. 'packbench list' shows the formats", parts[1]);
    const pb_op op = find_op(format, parts[2]);
    if (strlen(symbol) > MAX_SYMBOL)
        fail("--kernel: the symbol is longer than %d characters", MAX_SYMBOL);
    if (access(file, R_OK) != 0)
        fail("cannot read '%s': %s", file, g_strerror(errno));

    g_auto(GStrv) command = g_str_has_suffix(file, ".c") ? compiler_command(op) : NULL;
    void *library = command ? compile_and_load(file, command) : ggml_open_library(file);
    void *address = required_symbol(library, file, symbol);
    Kernel kernel = kernel_new(format, op, symbol, USER_ISA, (pb_function){.address = address});
    kernel.repack = find_repack(library, file, &kernel, parts[5] && *parts[5] ? parts[5] : NULL);
    kernel.relocatable = !ggml_start(library, file); // a copy would have empty tables
    if (op == PB_QUANTIZE && dlsym(library, "ggml_get_type_traits"))
        kernel.deviation = ggml_deviation(format);
    catalog_add(catalog, &kernel);

    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *flags = command ? flags_for_the_record(command) : NULL;
    json_object_set_new(catalog->sources, kernel.name,
                        json_pack("{s:o, s:o*}", "file", json_text(name), "compiled_with",
                                  flags ? json_text(flags) : NULL));
}
