#include "sources/catalog.h"

#include "platform/fail.h"
#include "sources/ggml.h"
#include "sources/pattern.h"

#include <library/cpu.h>

const char *ranked_family(const Kernel *kernel) {
    g_autofree char *family =
        g_strconcat(kernel->format->family, kernel->device ? "-" GPU_ISA : NULL, NULL);
    return g_intern_string(family);
}

static int in_catalog_order(const void *a, const void *b) {
    const Kernel *left = *(const Kernel *const *)a, *right = *(const Kernel *const *)b;
    const int by_family = strcmp(left->format->family, right->format->family);
    if (by_family || left->device != right->device)
        return by_family ? by_family : left->device ? 1 : -1;
    if (left->op != right->op)
        return (int)left->op - (int)right->op;
    return strcmp(left->name, right->name);
}

static pb_features features_starting_with(const char *prefix) {
    pb_features features = 0;
    for (int bit = 0; bit < PB_FEATURE_COUNT; bit++)
        if (g_str_has_prefix(pb_feature_name(bit), prefix))
            features |= 1U << bit;
    return features;
}

// A name masks the ISAs that start with it, and whatever needs a feature that starts with it.
static void mask(Catalog *catalog, const char *name) {
    pb_features features = features_starting_with(name);
    bool known = features || strcmp(name, "auto") == 0 || strcmp(name, GPU_ISA) == 0;
    g_autoptr(GString) names = g_string_new("auto, " GPU_ISA);
    for (const pb_isa *isa = pb_isas(); isa->name; isa++) {
        if (strcmp(isa->name, name) == 0) {
            features |= isa->own_feature;
            known = true;
        }
        if (!g_str_has_prefix(isa->name, "auto"))
            g_string_append_printf(names, ", %s", isa->name);
    }
    if (strlen(name) < 3 || !known)
        fail("--without %s: no such ISA. Use %s, or a feature that 'packbench doctor' lists", name,
             names->str);
    catalog->features &= ~features;
}

Catalog *catalog_new(const pb_catalog *build, char **without) {
    g_autofree char *masks = without ? g_strjoinv(",", without) : g_strdup("");
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){.kernels = g_ptr_array_new_with_free_func(g_free),
                         .formats = g_ptr_array_new(),
                         .without = g_strsplit(masks, ",", 0),
                         .features = pb_cpu_features(),
                         .sources = json_object(),
                         .warnings = g_ptr_array_new_with_free_func(g_free)};
    for (char **name = catalog->without; *name; name++)
        mask(catalog, *name);
    for (const pb_format *const *format = build->formats; format < build->formats_end; format++)
        g_ptr_array_add(catalog->formats, (void *)(uintptr_t)*format);
    for (const pb_kernel *const *entry = build->kernels; entry < build->kernels_end; entry++) {
        const Kernel kernel = kernel_from_catalog(*entry);
        if (kernel_declaration_problem(&kernel))
            fail("%s: %s", kernel.name, kernel_declaration_problem(&kernel));
        g_ptr_array_add(catalog->kernels, g_memdup2(&kernel, sizeof kernel));
    }
    g_ptr_array_sort(catalog->kernels, in_catalog_order);
    return catalog;
}

void catalog_free(Catalog *catalog) {
    g_ptr_array_unref(catalog->kernels);
    g_ptr_array_unref(catalog->formats);
    g_strfreev(catalog->without);
    json_decref(catalog->sources);
    g_ptr_array_unref(catalog->warnings);
    g_clear_pointer(&catalog->gpu, gpu_free);
    g_free(catalog);
}

const Kernel *kernel_named(const GPtrArray *kernels, const char *name) {
    for (guint i = 0; i < kernels->len; i++)
        if (strcmp(((const Kernel *)kernels->pdata[i])->name, name) == 0)
            return kernels->pdata[i];
    return NULL;
}

const Kernel *catalog_find(const Catalog *catalog, const char *name) {
    return kernel_named(catalog->kernels, name);
}

void catalog_add(Catalog *catalog, const Kernel *kernel) {
    if (catalog_find(catalog, kernel->name))
        fail("there is already a kernel named %s: give the function another name", kernel->name);
    g_ptr_array_add(catalog->kernels, g_memdup2(kernel, sizeof *kernel));
    g_ptr_array_sort(catalog->kernels, in_catalog_order);
}

void catalog_warn(const Catalog *catalog, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(catalog->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void catalog_add_gpu(Catalog *catalog) {
    catalog->gpu = gpu_load();
    const pb_device *device = catalog->gpu->device;
    for (ptrdiff_t i = 0; device && i < device->kernels_end - device->kernels; i++) {
        const pb_device_kernel *entry = device->kernels[i];
        const pb_format *format = find_format(entry->format);
        if (!format)
            fail(GPU_MODULE " has a kernel for the unknown format %s. Build it again with 'make "
                            "cuda', or delete it",
                 entry->format);
        Kernel kernel = kernel_new(format, entry->op, entry->variant, GPU_ISA, (pb_function){0});
        kernel.repack = entry->repack;
        kernel.device = device;
        kernel.on_device = entry;
        catalog_add(catalog, &kernel);
    }
}

char *feature_names(pb_features features) {
    GString *names = g_string_new(NULL);
    for (int bit = 0; bit < PB_FEATURE_COUNT; bit++)
        if (features >> bit & 1)
            g_string_append_printf(names, "%s%s", names->len ? " " : "", pb_feature_name(bit));
    return g_string_free(names, false);
}

static const char masked_text[] = "masked by --without";

static bool masks_isa(const Catalog *catalog, const char *isa) {
    bool masked = false;
    for (char **name = catalog->without; *name; name++)
        masked |= g_str_has_prefix(isa, *name);
    return masked;
}

char *catalog_gpu_obstacle(const Catalog *catalog) {
    if (!catalog->gpu)
        return g_strdup("this build is loaded without its CUDA module");
    return g_strdup(masks_isa(catalog, GPU_ISA) ? masked_text : gpu_problem(catalog->gpu));
}

char *catalog_obstacle(const Catalog *catalog, const Kernel *kernel) {
    if (kernel->device)
        return catalog_gpu_obstacle(catalog);
    const pb_features lacking = kernel->needs & ~pb_cpu_features();
    if (lacking) {
        g_autofree char *names = feature_names(lacking);
        return g_strconcat("this CPU lacks ", names, NULL);
    }
    const bool masked = kernel->needs & ~catalog->features || masks_isa(catalog, kernel->isa);
    return masked ? g_strdup(masked_text) : NULL;
}

GPtrArray *catalog_match(const Catalog *catalog, char *const *patterns) {
    g_autofree bool *selected = g_new0(bool, catalog->kernels->len);
    for (; *patterns; patterns++) {
        bool found = false;
        for (guint i = 0; i < catalog->kernels->len; i++) {
            const Kernel *kernel = catalog->kernels->pdata[i];
            if (pattern_selects(*patterns, kernel->name, kernel->format->family) ||
                (kernel->device && pattern_selects(*patterns, kernel->name, ranked_family(kernel))))
                found = selected[i] = true;
        }
        if (!found && strstr(*patterns, GPU_ISA) && catalog->gpu && !catalog->gpu->device)
            fail("no kernel matches '%s': %s", *patterns, catalog->gpu->problem);
        if (!found)
            fail("no kernel matches '%s'. 'packbench list' shows their names%s", *patterns,
                 json_object_get(catalog->sources, GGML_VARIANT)
                     ? ""
                     : ", and --ggml adds every type of a ggml");
    }
    GPtrArray *kernels = g_ptr_array_new();
    for (guint i = 0; i < catalog->kernels->len; i++)
        if (selected[i])
            g_ptr_array_add(kernels, catalog->kernels->pdata[i]);
    return kernels;
}

const pb_format *catalog_format_named(const Catalog *catalog, const char *name) {
    for (guint i = catalog->formats->len; i--;) {
        const pb_format *format = catalog->formats->pdata[i];
        if (g_ascii_strcasecmp(format->name, name) == 0)
            return format;
    }
    return NULL;
}

const pb_format *find_format(const char *name) {
    const pb_catalog *built_in = pb_get_catalog();
    for (const pb_format *const *format = built_in->formats; format < built_in->formats_end;
         format++)
        if (g_ascii_strcasecmp((*format)->name, name) == 0)
            return *format;
    return NULL;
}

char *flags_for_the_record(char *const *arguments) {
    GString *flags = g_string_new(NULL);
    for (; *arguments; arguments++) {
        const char *argument = *arguments, *last_slash = strrchr(argument, '/');
        if (flags->len)
            g_string_append_c(flags, ' ');
        if (!last_slash)
            g_string_append(flags, argument);
        else if (!flags->len && *argument != '-')
            g_string_append(flags, last_slash + 1); // the compiler
        else
            g_string_append_printf(flags, "%.*s...",
                                   *argument == '-' ? (int)strcspn(argument, "/.") : 0, argument);
    }
    return g_string_free(flags, false);
}
