#include "sources/ggml.h"

#include "inputs/gguf_types.h"
#include "ops/foreign.h"
#include "platform/fail.h"
#include "platform/json_text.h"
#include "sources/ggml_matmul.h"
#include "sources/ggml_quirks.h"
#include "sources/ggml_tables.h"
#include "sources/ggml_threads.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <glob.h>

struct Ggml {
    void *library;
    bool threaded;
    GArray *types;
    GPtrArray *formats;
    MatmulPeer peer;
};

// Matches of `pattern` beneath `folder`, whose own name is no pattern.
static glob_t find_beneath(const char *folder, const char *pattern) {
    g_autoptr(GString) full = g_string_new(NULL);
    for (; *folder; folder++)
        g_string_append_printf(full, "%s%c", strchr("*?[]{}\\", *folder) ? "\\" : "", *folder);
    g_string_append_printf(full, "/%s", pattern);
    glob_t found = {0};
    glob(full->str, GLOB_BRACE, NULL, &found);
    return found;
}

// A build that was moved has lost the path to its libggml-base, so the one beside it goes first.
void *ggml_open_library(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    glob_t bases = find_beneath(folder, "libggml-base.so*");
    if (bases.gl_pathc)
        library_open(bases.gl_pathv[0], bases.gl_pathv[0]);
    globfree(&bases);
    return library_open(path, path);
}

// A build for all CPUs has several libraries, each of which scores its own fit; 0 is "cannot run".
static void *open_best_in(const char *folder, void *(*open)(const char *path)) {
    glob_t found = find_beneath(folder, "{,*/,*/*/,*/*/*/}libggml-cpu*.so");
    if (!found.gl_pathc)
        found = find_beneath(folder, "{,*/,*/*/,*/*/*/}libggml.so");
    if (!found.gl_pathc)
        fail("there is no libggml-cpu*.so or libggml.so in '%s'. Build ggml or llama.cpp with "
             "-DBUILD_SHARED_LIBS=ON",
             folder);
    void *best = NULL;
    int best_score = 0;
    g_autofree char *build = g_path_get_dirname(found.gl_pathv[0]);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *its_build = g_path_get_dirname(found.gl_pathv[i]);
        if (strcmp(its_build, build) != 0)
            fail("'%s' holds more than one build. Name one, such as '%s' or '%s'", folder, build,
                 its_build);
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        void *library = open(found.gl_pathv[i]);
        int (*score)(void) = dlsym(library, "ggml_backend_score");
        const int its_score = score ? score() : 1;
        if (its_score > best_score) {
            best = library;
            best_score = its_score;
        }
    }
    globfree(&found);
    if (!best)
        fail("no library in '%s' runs on this CPU", folder);
    return best;
}

void *ggml_find_library(const char *path, void *(*open)(const char *path)) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? open_best_in(path, open) : open(path);
}

static const struct {
    const char *query;
    pb_features feature;
} feature_queries[] = {
    {"ggml_cpu_has_avx2", PB_AVX2},
    {"ggml_cpu_has_fma", PB_FMA},
    {"ggml_cpu_has_f16c", PB_F16C},
    {"ggml_cpu_has_avx_vnni", PB_AVXVNNI},
    {"ggml_cpu_has_avx512", PB_AVX512F},
    {"ggml_cpu_has_avx512_vbmi", PB_AVX512VBMI},
    {"ggml_cpu_has_avx512_vnni", PB_AVX512VNNI},
    {"ggml_cpu_has_neon", PB_NEON},
    {"ggml_cpu_has_dotprod", PB_DOTPROD},
    {"ggml_cpu_has_matmul_int8", PB_I8MM},
};

static pb_features features_that(void *library, bool built_in) {
    pb_features features = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(feature_queries); i++) {
        int (*has)(void) = dlsym(library, feature_queries[i].query);
        if ((has && has()) == built_in)
            features |= feature_queries[i].feature;
    }
    return features;
}

static bool starts(const void *init) {
    (*(void (*const *)(void))init)();
    return true;
}

bool ggml_start(void *library, const char *path) {
    void (*init)(void) = dlsym(library, "ggml_cpu_init");
    if (init && !holds_in_child(starts, &init))
        fail("'%s' crashes as it starts. Was it built for another CPU?", path);
    return init && starts(&init);
}

bool ggml_is_iks(void *library) {
    return dlsym(library, "iqk_repack_tensor") != NULL;
}

// libggml-base is scalar C for any CPU, whatever a compiler has made of it.
static bool is_portable(const void *function) {
    Dl_info file;
    return dladdr(function, &file) && strstr(file.dli_fname, "libggml-base");
}

static void add_row_kernels(Catalog *catalog, const MatmulPeer *peer, const GgmlType *type,
                            const pb_format *format) {
    const pb_function functions[PB_OP_COUNT] = {[PB_QUANTIZE].quantize = type->from_float,
                                                [PB_DEQUANT].dequant = type->to_float,
                                                [PB_DOT].dot = type->dot,
                                                [PB_GEMV].dot = type->dot};
    for (pb_op op = 0; op < PB_OP_COUNT; op++) {
        if (!functions[op].address || !op_of(op)->suits(format))
            continue;
        Kernel kernel = kernel_new(format, op, GGML_VARIANT, GGML_VARIANT, functions[op]);
        kernel.row_by_row = op == PB_GEMV;
        kernel.deviation = op == PB_QUANTIZE ? ggml_deviation(format) : NULL;
        kernel.is_scalar_peer = is_portable(functions[op].address);
        kernel.caveat = peer->caveat;
        catalog_add(catalog, &kernel);
    }
}

static void add_kernels(Catalog *catalog, const Ggml *ggml, const pb_format *format) {
    const GgmlType *type = ggml_type_like(ggml->types, format);
    if (!type)
        return;
    if (format_is_foreign(format))
        g_ptr_array_add(catalog->formats, (void *)(uintptr_t)format);
    if (!ggml->peer.is_iks)
        add_row_kernels(catalog, &ggml->peer, type, format);
    if (ggml->peer.api && format->activations && (type->dot || ggml->peer.is_iks))
        catalog_add_ggml_matmuls(catalog, &ggml->peer, format, type->dot);
}

static void add_repacked_gemv(Catalog *catalog, const Ggml *ggml) {
    const Kernel *matmul = catalog_find(catalog, "q4_0/matmul/" GGML_VARIANT "_repack");
    Kernel gemv;
    if (matmul && !ggml->peer.is_iks && ggml_repacked_gemv(ggml->library, matmul, &gemv))
        catalog_add(catalog, &gemv);
}

static json_t *ask_text(void *library, const char *query) {
    const char *(*ask)(void) = dlsym(library, query);
    return json_text(ask ? ask() : "unknown");
}

// Records the build, and returns the caveat for its figures, if any.
static const char *describe_build(Catalog *catalog, void *library) {
    const pb_features built = features_that(library, true);
    g_autofree char *names = feature_names(built);
    const char *fork = ggml_is_iks(library) ? "ik_llama.cpp" : NULL;
    json_object_set_new(catalog->sources, GGML_VARIANT,
                        json_pack("{s:o, s:o, s:s, s:s*}", "version",
                                  fork ? json_text(fork) : ask_text(library, "ggml_version"),
                                  "commit", ask_text(library, "ggml_commit"), "features", names,
                                  "fork", fork));
    // AVX-512's VNNI does all that the 256-bit form would. The fork has no query for dotprod.
    const pb_features unused = features_that(library, false) & catalog->features &
                               ~(built & PB_AVX512VNNI ? PB_AVXVNNI : 0U) &
                               ~(fork ? PB_DOTPROD : 0U);
    if (!unused)
        return NULL;
    g_autofree char *missing = feature_names(unused);
    char *caveat = g_strdup_printf(
        "This ggml was built without %s, which this CPU has: speedups over it are inflated.",
        missing);
    g_ptr_array_add(catalog->warnings, caveat);
    return caveat;
}

static void warn_of_matmuls(Catalog *catalog, const Ggml *ggml) {
    if (!ggml->peer.api)
        catalog_warn(catalog,
                     "This ggml lacks functions that its graph needs, so it has no matmul.");
    else if (ggml->threaded && !ggml->peer.shares_threads)
        catalog_warn(catalog, "This ggml does not use packbench's OpenMP, so packbench shares its "
                              "matmul out among threads, and not as llama.cpp would.");
}

Ggml *ggml_from_library(void *library, const char *path, bool threaded) {
    static GSList *loaded; // keeps them reachable
    if (threaded)
        ggml_adopt_openmp(library);
    Ggml *ggml = g_new(Ggml, 1);
    loaded = g_slist_prepend(loaded, ggml);
    *ggml = (Ggml){.library = library,
                   .threaded = threaded,
                   .formats = g_ptr_array_new(),
                   .peer.is_iks = ggml_is_iks(library)};
    if (!ggml->peer.is_iks && (!ggml_has_tables(library) || !ggml_start(library, path)))
        fail("--ggml: '%s' is not a libggml-cpu*.so, or predates ggml_cpu_init and "
             "ggml_get_type_traits_cpu",
             path);
    const pb_features lacking = features_that(library, true) & ~pb_cpu_features();
    if (lacking) {
        g_autofree char *names = feature_names(lacking);
        fail("--ggml: '%s' was built for %s, which this CPU lacks", path, names);
    }
    ggml->peer.api = graph_api_new(library);
    ggml->peer.shares_threads = ggml_shares_threads(library);
    ggml->types = ggml_types_read(library);
    for (guint i = 0; i < ggml->types->len; i++) {
        const pb_format *format = g_array_index(ggml->types, GgmlType, i).format;
        if (format && format->gguf_type) // f32 serves only as activations
            g_ptr_array_add(ggml->formats, (void *)(uintptr_t)format);
    }
    return ggml;
}

Ggml *ggml_open(const char *path, bool threaded) {
    return ggml_from_library(ggml_find_library(path, ggml_open_library), path, threaded);
}

const GPtrArray *ggml_formats(const Ggml *ggml) {
    return ggml->formats;
}

void catalog_add_ggml_kernels(Catalog *catalog, const Ggml *build, const GPtrArray *formats) {
    Ggml ggml = *build;
    ggml.peer.caveat = describe_build(catalog, ggml.library);
    warn_of_matmuls(catalog, &ggml);
    for (guint i = 0; i < formats->len; i++)
        add_kernels(catalog, &ggml, formats->pdata[i]);
    add_repacked_gemv(catalog, &ggml);
}

void ggml_define_gguf_types(const Ggml *ggml) {
    for (guint i = 0; i < ggml->types->len; i++) {
        const GgmlType *type = &g_array_index(ggml->types, GgmlType, i);
        if (!type->format || format_is_foreign(type->format))
            gguf_type_define((uint32_t)type->id,
                             (GgufType){.name = type->format ? type->format->name : type->name,
                                        .block = {.weights = type->block_weights,
                                                  .bytes = type->block_bytes,
                                                  .row_header_bytes = type->row_header_bytes},
                                        .is_loaded = true,
                                        .format = type->format});
    }
}

static void warn_of_types(const Catalog *catalog, const Ggml *ggml) {
    for (guint i = 0; i < ggml->types->len; i++)
        if (g_array_index(ggml->types, GgmlType, i).remark)
            catalog_warn(catalog, "%s", g_array_index(ggml->types, GgmlType, i).remark);
    g_autoptr(GString) lacking = g_string_new(NULL);
    const pb_catalog *built_in = pb_get_catalog();
    for (const pb_format *const *format = built_in->formats; format < built_in->formats_end;
         format++)
        // A tensor's own scale is a fork's idea, so no ggml is expected to have such a format.
        if ((*format)->gguf_type && (*format)->tensor_scale_type == PB_SCALE_NONE &&
            !g_ptr_array_find(ggml->formats, *format, NULL))
            g_string_append_printf(lacking, "%s%s", lacking->len ? ", " : "", (*format)->name);
    if (lacking->len)
        catalog_warn(catalog, "This ggml lacks %s, so it is no baseline there.", lacking->str);
}

void catalog_add_ggml(Catalog *catalog, const char *path, bool threaded) {
    const Ggml *ggml = ggml_open(path, threaded);
    catalog_add_ggml_kernels(catalog, ggml, ggml->formats);
    ggml_define_gguf_types(ggml);
    warn_of_types(catalog, ggml);
}
