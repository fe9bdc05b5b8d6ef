#include "measure/lineup.h"

#include "measure/plan.h"
#include "platform/fail.h"
#include "sources/ggml.h"
#include "sources/row_matmul.h"
#include "sources/user.h"

#include <library/preference.h>

// The library's choice, which is what a program that links it runs.
static const Kernel *our_choice(const Catalog *catalog, const pb_format *format, pb_op op) {
    const pb_kernel *preferred = pb_preferred(format, op, catalog->features, false);
    const Kernel *kernel =
        preferred ? catalog_find(catalog, kernel_from_catalog(preferred).name) : NULL;
    g_autofree char *obstacle = kernel ? catalog_obstacle(catalog, kernel) : NULL;
    return obstacle ? NULL : kernel;
}

// llama.cpp's choice: the first buffer type that takes the rows, or else the weights as stored.
static const Kernel *ggmls_choice(const Catalog *catalog, const pb_format *format, pb_op op,
                                  int64_t rows) {
    const Kernel *best = NULL;
    for (guint i = 0; i < catalog->kernels->len; i++) {
        const Kernel *kernel = catalog->kernels->pdata[i];
        const bool is_offered = kernel->preference || strcmp(kernel->variant, GGML_VARIANT) == 0;
        if (kernel->format == format && kernel->op == op && is_offered &&
            rows % kernel->row_multiple == 0 && (!best || kernel->preference > best->preference))
            best = kernel;
    }
    return best;
}

static const Kernel *best_choice(const Catalog *catalog, const pb_format *format, pb_op op,
                                 int64_t rows) {
    const Kernel *ours = our_choice(catalog, format, op),
                 *theirs = ggmls_choice(catalog, format, op, rows);
    return theirs && (!ours || kernel_is_scalar(ours)) ? theirs : ours;
}

static void lineup_free(void *lineup) {
    g_ptr_array_unref(((Lineup *)lineup)->kernels);
    g_free(lineup);
}

static Lineup *lineup_new(const char *name, const Lineup *base, const Kernel *guest) {
    return g_memdup2(&(Lineup){g_intern_string(name), base, g_ptr_array_new(), guest},
                     sizeof(Lineup));
}

static void add_kernel(GPtrArray *kernels, const Kernel *kernel) {
    g_ptr_array_add(kernels, (void *)(uintptr_t)kernel);
}

// Figures for different parts of a model could not be compared, so ggml must run all that we can.
static void add_plain_lineups(GPtrArray *lineups, const Catalog *catalog, const GArray *matrices) {
    Lineup *theirs = lineup_new(GGML_VARIANT, NULL, NULL),
           *ours = lineup_new("packbench", NULL, NULL);
    const char *lacking = NULL;
    bool runs_any = false;
    for (guint i = 0; i < matrices->len; i++) {
        const Matrices *kind = &g_array_index(matrices, Matrices, i);
        const pb_format *format = kind->first->format;
        add_kernel(theirs->kernels, ggmls_choice(catalog, format, PB_MATMUL, kind->rows));
        add_kernel(ours->kernels, best_choice(catalog, format, PB_MATMUL, kind->rows));
        runs_any |= ours->kernels->pdata[i] != NULL;
        if (ours->kernels->pdata[i] && !theirs->kernels->pdata[i])
            lacking = format->name;
    }
    if (!runs_any)
        fail("no kernel takes a matrix that inference would multiply. 'packbench inspect' shows "
             "the model's types, and --ggml adds those that only ggml has");
    if (lacking && json_object_get(catalog->sources, GGML_VARIANT))
        catalog_warn(catalog, "This ggml has no %s matmul, so it gets no figure for the model.",
                     lacking);
    if (lacking)
        lineup_free(theirs);
    else
        g_ptr_array_add(lineups, (void *)(uintptr_t)(ours->base = theirs));
    g_ptr_array_add(lineups, ours);
}

static const Kernel *as_matmul(Catalog *catalog, const Kernel *kernel) {
    if (kernel->op == PB_MATMUL)
        return kernel;
    const pb_format *activations = kernel->format->activations;
    const Kernel *quantiser = our_choice(catalog, activations, PB_QUANTIZE);
    quantiser = quantiser ? quantiser : ggmls_choice(catalog, activations, PB_QUANTIZE, 1);
    if (!quantiser)
        fail("--kernel: %s needs a %s quantiser to run a model, and none runs here", kernel->name,
             activations->name);
    return catalog_add_row_matmul(catalog, (RowMatmul){kernel, quantiser});
}

static Lineup *with_guest(const Lineup *base, const GArray *matrices, const Kernel *users,
                          const Kernel *matmul) {
    g_autofree char *name = g_strdup_printf("%s + %s", base->name, users->name);
    Lineup *lineup = lineup_new(name, base, matmul);
    for (guint i = 0; i < matrices->len; i++)
        add_kernel(lineup->kernels,
                   base->kernels->pdata[i] &&
                           g_array_index(matrices, Matrices, i).first->format == matmul->format
                       ? matmul
                       : base->kernels->pdata[i]);
    if (!g_ptr_array_find(lineup->kernels, matmul, NULL))
        fail("--kernel: the model has no %s matrix to time %s on. Leave out --model, or give one "
             "that has",
             users->format->name, users->name);
    return lineup;
}

GPtrArray *lineups_new(Catalog *catalog, const GArray *matrices) {
    GPtrArray *lineups = g_ptr_array_new_with_free_func(lineup_free);
    add_plain_lineups(lineups, catalog, matrices);
    const guint plain = lineups->len;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_ptr_array_extend(known, catalog->kernels, NULL, NULL);
    for (guint k = 0; k < known->len; k++) {
        const Kernel *kernel = known->pdata[k];
        const Kernel *matmul = kernel_is_users(kernel) ? as_matmul(catalog, kernel) : NULL;
        for (guint i = 0; matmul && i < plain; i++)
            g_ptr_array_add(lineups, with_guest(lineups->pdata[i], matrices, kernel, matmul));
    }
    return lineups;
}

static void add_once(GPtrArray *kernels, const Kernel *kernel) {
    if (kernel && !g_ptr_array_find(kernels, kernel, NULL))
        add_kernel(kernels, kernel);
}

// A row matmul's parts are verified, so that a failure names the one at fault.
static void add_needs(GPtrArray *needs, const Lineup *lineup) {
    for (guint i = 0; i < lineup->kernels->len; i++) {
        const Kernel *kernel = lineup->kernels->pdata[i];
        const RowMatmul *parts = kernel ? row_matmul_parts(kernel) : NULL;
        add_once(needs, parts ? parts->product : kernel);
        add_once(needs, parts ? parts->quantiser : NULL);
    }
}

GPtrArray *lineups_kernels(const GPtrArray *lineups) {
    GPtrArray *needs = g_ptr_array_new();
    for (guint i = 0; i < lineups->len; i++)
        add_needs(needs, lineups->pdata[i]);
    return needs;
}

bool lineup_is_right(const Lineup *lineup, GPtrArray *wrong) {
    g_autoptr(GPtrArray) needs = g_ptr_array_new();
    add_needs(needs, lineup);
    add_once(needs, lineup->guest);
    for (guint i = 0; i < needs->len; i++)
        if (g_ptr_array_find(wrong, needs->pdata[i], NULL))
            return false;
    return true;
}
