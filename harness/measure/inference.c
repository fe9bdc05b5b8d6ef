#include "measure/inference.h"

#include "measure/plan.h"
#include "platform/fail.h"
#include "sources/row_matmul.h"
#include "verify/verify.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_KINDS = 256, MOST_CALL_WEIGHTS = 1 << 25 };

static void note_experts(const Model *model, const Catalog *catalog, const GArray *matrices) {
    bool has_experts = false;
    for (guint i = 0; i < matrices->len; i++)
        has_experts |= tensor_holds_experts(g_array_index(matrices, Matrices, i).first);
    if (has_experts && model->gguf->experts_used)
        catalog_warn(
            catalog,
            "A token uses %u experts of each layer. Each is timed as a plain matrix, on an "
            "even share of a prompt, so ggml's own loop over experts is not timed.",
            model->gguf->experts_used);
    else if (has_experts)
        catalog_warn(catalog,
                     "The model does not say how many experts a token uses, so all count.");
}

Inference *inference_new(const Model *model, Catalog *catalog, const Conditions *conditions) {
    static const int64_t token_and_prompt[] = {1, 512, 0}; // as in llama-bench
    if (model->absence)
        fail("%s Tokens a second need all of it; a PATTERN times the shapes that are there",
             model->absence);
    Inference *inference = g_new(Inference, 1);
    *inference = (Inference){.matrices = model_matrices(model),
                             .values = g_array_new(false, false, sizeof(Tensor)),
                             .batches = conditions->has_usual_columns ? token_and_prompt
                                                                      : conditions->columns};
    if (inference->matrices->len > MOST_KINDS)
        fail("%s has %u kinds of matrix, and the limit is %d", model->name,
             inference->matrices->len, MOST_KINDS);
    double bytes = 0; // of all the experts, since the next token uses others
    for (guint i = 0; i < inference->matrices->len; i++) {
        const Matrices *kind = &g_array_index(inference->matrices, Matrices, i);
        const Tensor values =
            kind->first->format ? tensor_of(kind->first, MAX_ROW_WEIGHTS) : (Tensor){0};
        g_array_append_val(inference->values, values);
        bytes += kind->stored * matrix_bytes(kind);
    }
    inference->walked_bytes = (size_t)fmin(bytes, (double)dram_bytes(&conditions->caches));
    inference->lineups = lineups_new(catalog, inference->matrices);
    note_experts(model, catalog, inference->matrices);
    return inference;
}

void inference_free(Inference *inference) {
    g_array_unref(inference->matrices);
    g_array_unref(inference->values);
    g_ptr_array_unref(inference->lineups);
    g_free(inference);
}

// An equal part of the rows, with the same rows left over from whole tiles, so that the same
// kernels take it in the same way.
static int64_t timed_rows(int64_t rows, int64_t most) {
    const int64_t tile = PB_MAX_TILE_ROWS, parts = (rows + most - 1) / most;
    return rows < tile ? tile : MAX(rows / parts / tile, 1) * tile + rows % tile;
}

// A kernel that takes one column at a time costs as much for each, and a whole prompt would take it
// minutes.
Size inference_size(const Inference *inference, guint index, const Kernel *kernel, int64_t tokens) {
    const Matrices *kind = &g_array_index(inference->matrices, Matrices, index);
    const Tensor *values = &g_array_index(inference->values, Tensor, index);
    const bool is_slow = kernel_is_scalar(kernel) || row_matmul_parts(kernel);
    const int64_t all_columns = columns_for_batch(kind, tokens), n = values->row_weights;
    const int64_t columns = is_slow ? MIN(all_columns, ROW_MATMUL_COLUMNS) : all_columns;
    const int64_t most_products = is_slow ? INT64_C(1) << 26 : INT64_C(1) << 34;
    const int64_t most_weights = MIN(MOST_CALL_WEIGHTS, most_products / columns);
    Size size = {.rows = timed_rows(kind->rows * (kind->row_weights / n), most_weights / n),
                 .row_weights = n,
                 .walked_bytes = inference->walked_bytes,
                 .tensor = values,
                 .columns = columns};
    g_snprintf(size.label, sizeof size.label, "model-%s-%" PRId64 "x%" PRId64, values->format->name,
               size.rows, n);
    return size;
}

typedef struct {
    Size size;
    GPtrArray *kernels;
} Heat;

static void enter(GArray *heats, Size size, const Kernel *kernel) {
    guint i = 0;
    while (i < heats->len && size_title(&g_array_index(heats, Heat, i).size) != size_title(&size))
        i++;
    if (i == heats->len)
        g_array_append_vals(heats, &(Heat){size, g_ptr_array_new()}, 1);
    GPtrArray *kernels = g_array_index(heats, Heat, i).kernels;
    if (!g_ptr_array_find(kernels, kernel, NULL))
        g_ptr_array_add(kernels, (void *)(uintptr_t)kernel);
}

GPtrArray *inference_groups(const Inference *inference, GPtrArray *wrong,
                            const Conditions *conditions) {
    g_autoptr(GArray) heats = g_array_new(false, false, sizeof(Heat));
    for (guint l = 0; l < inference->lineups->len; l++) {
        const Lineup *lineup = inference->lineups->pdata[l];
        for (guint i = 0; i < lineup->kernels->len && lineup_is_right(lineup, wrong); i++) {
            const Kernel *kernel = lineup->kernels->pdata[i];
            for (const int64_t *tokens = inference->batches; kernel && *tokens; tokens++)
                enter(heats, inference_size(inference, i, kernel, *tokens), kernel);
        }
    }
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    for (guint i = 0; i < heats->len; i++) {
        const Heat *heat = &g_array_index(heats, Heat, i);
        g_ptr_array_add(groups, group_new(heat->kernels, &heat->size, conditions));
        g_ptr_array_unref(heat->kernels);
    }
    return groups;
}
