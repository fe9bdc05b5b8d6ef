#include "sources/user.h"

#include "platform/elf_file.h"
#include "platform/fail.h"
#include "platform/json_text.h"
#include "sources/compile.h"
#include "sources/ggml.h"
#include "sources/ggml_quirks.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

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

// dlsym also searches the library's dependencies, where a name like `exp` would be found.
static void *own_symbol(void *library, const char *name) {
    void *address = dlsym(library, name);
    return library_around(address) == library_map(library) ? address : NULL;
}

// C++ spells a function's name with its length, after any namespaces and before its parameters.
static void *cpp_function(void *library, const char *file, const char *name) {
    g_autofree char *spelling =
        g_strdup_printf("^_Z(?:%zu%s|N(?:\\d\\w*)?%zu%sE)", strlen(name), name, strlen(name), name);
    g_auto(GStrv) symbols = elf_symbols_like(library_map(library)->l_name, true, spelling);
    if (g_strv_length(symbols) > 1)
        fail("'%s' has several functions named '%s'. Name one by its symbol, such as %s", file,
             name, *symbols);
    return *symbols ? own_symbol(library, *symbols) : NULL;
}

static void *required_symbol(void *library, const char *file, const char *name) {
    void *address = own_symbol(library, name) ?: cpp_function(library, file, name);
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
    return (pb_repack_fn *)(own_symbol(library, name) ?: cpp_function(library, file, name));
}

void catalog_add_user_kernel(Catalog *catalog, const char *spec, void *ggml) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^([^/=]+)/([^/=]+)=(.+):" SYMBOL "(?:\\+" SYMBOL ")?$", spec,
                             G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0);
    if (g_strv_length(parts) < 5)
        fail("--kernel %s: expected FORMAT/OP=FILE:SYMBOL, such as tq1_0/dot=mine.c:my_dot", spec);
    const char *file = parts[3], *symbol = parts[4];
    const pb_format *format = catalog_format_named(catalog, parts[1]);
    if (!format)
        fail("--kernel: unknown format '%s'. 'packbench list' shows the formats, and --ggml adds "
             "its own",
             parts[1]);
    const pb_op op = find_op(format, parts[2]);
    if (strlen(symbol) > MAX_SYMBOL)
        fail("--kernel: the symbol is longer than %d characters", MAX_SYMBOL);
    if (access(file, R_OK) != 0)
        fail("cannot read '%s': %s", file, g_strerror(errno));

    g_auto(GStrv) command = compile_command(file, op, ggml);
    void *library = command ? compile_and_load(file, command, ggml) : ggml_open_library(file);
    void *address = required_symbol(library, file, symbol);
    Kernel kernel = kernel_new(format, op, symbol, USER_ISA, (pb_function){.address = address});
    kernel.repack = find_repack(library, file, &kernel, parts[5] && *parts[5] ? parts[5] : NULL);
    ggml_start(library, file);
    kernel.relocatable = !own_symbol(library, "ggml_cpu_init"); // a copy would have empty tables
    if (op == PB_QUANTIZE && dlsym(library, "ggml_get_type_traits"))
        kernel.deviation = ggml_deviation(format);
    catalog_add(catalog, &kernel);

    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *flags = command ? flags_for_the_record(command) : NULL;
    json_object_set_new(catalog->sources, kernel.name,
                        json_pack("{s:o, s:o*}", "file", json_text(name), "compiled_with",
                                  flags ? json_text(flags) : NULL));
}
