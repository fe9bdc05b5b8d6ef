#include "cli/inspect_shares.h"

#include "inputs/gguf_types.h"
#include "inputs/model_matrices.h"
#include "inputs/model_survey.h"
#include "report/text.h"
#include "sources/catalog.h"

enum { TYPES_ON_A_SCREEN = 12 };

typedef struct {
    Tally tally;
    double token_weights;
} TypeShare;

typedef struct {
    GArray *types;                 // of TypeShare, the largest first
    double weights, token_weights; // of all types
    double quantised, taken;       // of `weights`: those in blocks, and those that our kernels take
    double token_taken;
} Shares;

static bool is_ours(const pb_format *format) {
    return format && find_format(format->name) == format;
}

static const char *source_of_kernels(const Tally *tally) {
    return is_ours(tally->format) ? "packbench" : tally->format ? "ggml" : "none";
}

// A type that nothing describes is a fork's, and those are all quantised.
static void add_tensor(const Tally *tally, void *context) {
    Shares *shares = context;
    const GgufType *type = gguf_type(tally->first->type);
    shares->weights += (double)tally->weights;
    shares->quantised += !type || type->block.weights > 1 ? (double)tally->weights : 0;
    shares->taken += is_ours(tally->format) ? (double)tally->weights : 0;
}

static void add_type(const Tally *tally, void *context) {
    g_array_append_vals(((Shares *)context)->types, &(TypeShare){*tally, 0}, 1);
}

static int by_type(const void *a, const void *b) {
    return ORDER(((const TypeShare *)a)->tally.first->type,
                 ((const TypeShare *)b)->tally.first->type);
}

static int largest_first(const void *a, const void *b) {
    return ORDER(((const TypeShare *)b)->tally.weights, ((const TypeShare *)a)->tally.weights);
}

static Shares shares_of(const Model *model) {
    Shares shares = {.types = g_array_new(false, false, sizeof(TypeShare))};
    model_survey(model, &(Surveyor){.tensor = add_tensor,
                                    .total = add_type,
                                    .context = &shares,
                                    .skips_statistics = true});
    g_autoptr(GArray) matrices = model_matrices(model);
    for (guint i = 0; i < matrices->len; i++) {
        const Matrices *kind = &g_array_index(matrices, Matrices, i);
        guint place = 0;
        g_array_binary_search(shares.types, &(TypeShare){.tally.first = kind->first}, by_type,
                              &place);
        g_array_index(shares.types, TypeShare, place).token_weights += weights_for_token(kind);
        shares.token_weights += weights_for_token(kind);
        shares.token_taken += is_ours(kind->first->format) ? weights_for_token(kind) : 0;
    }
    g_array_sort(shares.types, largest_first);
    return shares;
}

static void print_coverage(const Shares *shares, Style style) {
    g_autofree char *taken = format_share(shares->taken / shares->quantised),
                    *token_taken = format_share(shares->token_taken / shares->token_weights),
                    *millions = format_figure(shares->token_weights / 1e6);
    if (taken)
        print_sentence(style, stdout, "packbench's kernels take %s of the quantised weights.",
                       taken);
    else
        print_paragraph("The model has no quantised weights.", style, stdout);
    if (token_taken)
        print_sentence(style, stdout,
                       "A token meets %s million weights, and they take %s of those.", millions,
                       token_taken);
}

void print_model_shares(const Model *model, Style style, bool every_type) {
    const Shares shares = shares_of(model);
    g_autoptr(GArray) types = shares.types;
    g_autoptr(Table) table =
        table_new("type,>tensors,>bytes,>bits/weight,>of weights,>of a token's,kernels");
    const guint shown = every_type ? types->len : MIN(types->len, TYPES_ON_A_SCREEN);
    for (guint i = 0; i < shown; i++) {
        const TypeShare *type = &g_array_index(types, TypeShare, i);
        const Tally *tally = &type->tally;
        g_autofree char *bytes = format_bytes(tally->bytes);
        table_text(table, tally->first->type_name);
        table_integer(table, tally->tensors);
        table_text(table, bytes);
        add_figure(table, bits_per_weight(tally), "");
        add_share(table, (double)tally->weights / shares.weights);
        add_share(table, type->token_weights / shares.token_weights);
        table_text(table, source_of_kernels(tally));
    }
    fputs("\n", stdout);
    if (shown)
        table_print(table, style, stdout);
    fputs(style == AS_TEXT && shown ? "\n" : "", stdout);
    if (shown < types->len)
        print_sentence(style, stdout, "%u smaller types are not shown.", types->len - shown);
    print_coverage(&shares, style);
}

json_t *model_shares_json(const Model *model) {
    const Shares shares = shares_of(model);
    g_autoptr(GArray) types = shares.types;
    g_autoptr(Table) table = table_new("type,weight_share,token_share,kernels");
    for (guint i = 0; i < types->len; i++) {
        const TypeShare *type = &g_array_index(types, TypeShare, i);
        table_text(table, type->tally.first->type_name);
        table_number(table, (double)type->tally.weights / shares.weights);
        table_number(table, type->token_weights / shares.token_weights);
        table_text(table, source_of_kernels(&type->tally));
    }
    // json_real gives NULL for a share of nothing.
    return json_pack("{s:o, s:f, s:o?}", "types", table_to_json(table), "token_weights",
                     shares.token_weights, "quantised_share_taken",
                     json_real(shares.taken / shares.quantised));
}
