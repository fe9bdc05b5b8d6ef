#include "inputs/model_matrices.h"

#include <inttypes.h>
#include <math.h>

#define EMBEDDING "token_embd.weight"
#define OUTPUT "output.weight"

enum { NO_LAYER = -1 };

// Tables whose rows are looked up, and parameters that are applied element by element.
static bool is_multiplied(const GgufTensor *tensor) {
    static const char *const others[] = {"*embd.weight", "token_types.*", "*rel_b.weight",
                                         "*.bias",       "*norm*",        "*conv1d*",
                                         "*conv.weight", "*.ssm_a",       "*_lerp_*",
                                         "*_ape*",       "*tid2eid*",     "*.time_mix_first.*"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_pattern_match_simple(others[i], tensor->name))
            return false;
    return tensor->weights > 0 && tensor->shape[0] > 1 && tensor->shape[1] > 1;
}

bool tensor_holds_experts(const GgufTensor *tensor) {
    return g_str_has_suffix(tensor->name, "exps.weight") && tensor->shape[2] > 1;
}

static int64_t layer_of(const GgufTensor *tensor) {
    return g_str_has_prefix(tensor->name, "blk.")
               ? g_ascii_strtoll(tensor->name + strlen("blk."), NULL, 10)
               : NO_LAYER;
}

typedef struct {
    bool has_output;
    int64_t last_layer; // before any that only draft further tokens
} Outline;

static Outline outline_of(const Gguf *gguf) {
    Outline outline = {false, NO_LAYER};
    int64_t first_draft = INT64_MAX;
    for (const GgufTensor *t = gguf->tensors; t < gguf->tensors + gguf->tensor_count; t++) {
        outline.has_output |= strcmp(t->name, OUTPUT) == 0;
        outline.last_layer = MAX(outline.last_layer, layer_of(t));
        if (strstr(t->name, ".nextn.") && layer_of(t) > 0)
            first_draft = MIN(first_draft, layer_of(t));
    }
    outline.last_layer = MIN(outline.last_layer, first_draft - 1);
    return outline;
}

// Once the last layer's attention is done, llama.cpp drops all of a prompt but its last token.
static bool find_use(const Gguf *gguf, Outline outline, const GgufTensor *tensor, Matrices *use) {
    const bool is_output = strcmp(tensor->name, outline.has_output ? OUTPUT : EMBEDDING) == 0;
    const int64_t layer = layer_of(tensor);
    if (is_output ? tensor->weights == 0 : !is_multiplied(tensor) || layer > outline.last_layer)
        return false;
    const double stored = (double)tensor->shape[2] * (double)tensor->shape[3];
    const bool is_routed = tensor_holds_experts(tensor) && gguf->experts_used;
    *use = (Matrices){.first = tensor,
                      .rows = tensor->shape[1],
                      .row_weights = tensor->shape[0],
                      .stored = stored,
                      .used = is_routed ? fmin(gguf->experts_used, stored) : stored,
                      .last_token_only = is_output || (layer == outline.last_layer &&
                                                       strstr(tensor->name, ".ffn_"))};
    return true;
}

GArray *model_matrices(const Model *model) {
    const Gguf *gguf = model->gguf;
    const Outline outline = outline_of(gguf);
    GArray *all = g_array_new(false, false, sizeof(Matrices));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const GgufTensor *t = gguf->tensors; t < gguf->tensors + gguf->tensor_count; t++) {
        Matrices use;
        if (!find_use(gguf, outline, t, &use))
            continue;
        g_autofree char *kind =
            g_strdup_printf("%u %d %" PRId64 " %" PRId64 " %a %d", t->type, t->status, use.rows,
                            use.row_weights, use.used / use.stored, use.last_token_only);
        void *place;
        if (g_hash_table_lookup_extended(places, kind, NULL, &place)) {
            g_array_index(all, Matrices, GPOINTER_TO_UINT(place)).stored += use.stored;
            g_array_index(all, Matrices, GPOINTER_TO_UINT(place)).used += use.used;
        } else {
            g_hash_table_insert(places, g_steal_pointer(&kind), GUINT_TO_POINTER(all->len));
            g_array_append_val(all, use);
        }
    }
    return all;
}

double matrix_bytes(const Matrices *matrices) {
    const GgufTensor *tensor = matrices->first;
    return (double)tensor->bytes / ((double)tensor->shape[2] * (double)tensor->shape[3]);
}

double products_for_batch(const Matrices *matrices, int64_t tokens) {
    return weights_for_token(matrices) * (double)(matrices->last_token_only ? 1 : tokens);
}

// Tokens are taken to spread evenly over the experts.
int64_t columns_for_batch(const Matrices *matrices, int64_t tokens) {
    const double each = (double)tokens * matrices->used / matrices->stored;
    return matrices->last_token_only || each < 1 ? 1 : llround(each);
}
