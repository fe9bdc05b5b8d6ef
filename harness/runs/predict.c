#include "runs/predict.h"

#include <math.h>

typedef struct {
    const Inference *inference;
    const Run *run;
    GArray *prediction;
} Job;

static const Row *row_for(const Job *job, guint index, const Kernel *kernel, int64_t tokens) {
    const Size size = inference_size(job->inference, index, kernel, tokens);
    const Row *row = run_rows(job->run).begin;
    while (strcmp(row->kernel, kernel->name) != 0 || row_size_title(row) != size_title(&size))
        row++;
    return row;
}

// The bare loop does not prefetch, so a kernel may show that memory can give more.
static double fastest_read(const Job *job, const Row *like) {
    double rate = like->read_gweights_per_s;
    for (Rows rows = run_rows(job->run); !isnan(rate) && rows.begin < rows.end; rows.begin++)
        if (rows.begin->size == like->size && rows.begin->columns == like->columns)
            rate = fmax(rate, rows.begin->gweights_per_s);
    return rate;
}

static const char *with_variant(const char *variants, const char *variant) {
    g_auto(GStrv) known = g_strsplit(variants ? variants : "", " ", 0);
    if (g_strv_contains((const char *const *)known, variant))
        return variants;
    g_autofree char *longer = g_strconcat(variants ? variants : "", " ", variant, NULL);
    return g_intern_string(g_strchug(longer));
}

// A skipped tensor of a type that has kernels is listed apart, with the reason.
static const char *type_label(const GgufTensor *tensor) {
    const bool is_sound = tensor->status == GGUF_DECODABLE || tensor->status == GGUF_OTHER_TYPE;
    g_autofree char *label = g_strconcat(tensor->type_name, is_sound ? NULL : " (",
                                         gguf_status_text(tensor->status), ")", NULL);
    return g_intern_string(label);
}

static Forecast *part_for(GArray *parts, const Forecast *blank, const char *type) {
    guint i = 0;
    while (i < parts->len && g_array_index(parts, Forecast, i).type != type)
        i++;
    if (i == parts->len)
        g_array_append_vals(parts, blank, 1);
    g_array_index(parts, Forecast, i).type = type;
    return &g_array_index(parts, Forecast, i);
}

static void add_matrices(Forecast *forecast, const Matrices *kind, double ms) {
    const double most = 1e17; // a tensor that is left out can claim any shape
    forecast->weights = (int64_t)fmin((double)forecast->weights + weights_for_token(kind), most);
    forecast->bytes =
        (int64_t)fmin((double)forecast->bytes + kind->used * matrix_bytes(kind), most);
    if (!isnan(ms))
        forecast->ms = ms + (isnan(forecast->ms) ? 0 : forecast->ms);
}

// `total` has the lineup's names. With `only_reads`, reading stands in for its kernels.
static void add_forecasts(const Job *job, const Lineup *lineup, Forecast total, bool only_reads) {
    total.ms = total.time_share = total.tokens_per_s = total.speedup = NAN;
    const Forecast blank = total;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Forecast));
    for (guint i = 0; i < lineup->kernels->len; i++) {
        const Matrices *kind = &g_array_index(job->inference->matrices, Matrices, i);
        const Kernel *kernel = lineup->kernels->pdata[i];
        const Row *row = kernel ? row_for(job, i, kernel, total.tokens) : NULL;
        const double rate = !row ? NAN : only_reads ? fastest_read(job, row) : row->gweights_per_s;
        const double ms = products_for_batch(kind, total.tokens) / rate / 1e6;
        Forecast *part = part_for(parts, &blank, type_label(kind->first));
        add_matrices(part, kind, ms);
        add_matrices(&total, kind, ms);
        if (kernel && !only_reads)
            part->kernels = with_variant(part->kernels, kernel->variant);
    }
    if (isnan(total.ms)) // a CPU without SIMD has no bare loop
        return;
    total.type = g_intern_string(ALL_TYPES);
    total.tokens_per_s = 1000 * (double)total.tokens / total.ms;
    g_array_prepend_val(parts, total);
    for (guint i = 0; i < parts->len; i++) {
        Forecast *part = &g_array_index(parts, Forecast, i);
        const Forecast *base = find_forecast(job->prediction, part->base, part->tokens, part->type);
        part->weight_share = (double)part->weights / (double)total.weights;
        part->time_share = part->ms / total.ms;
        part->speedup = base ? base->ms / part->ms : NAN;
        g_array_append_vals(job->prediction, part, 1);
    }
}

GArray *predict(const Inference *inference, GPtrArray *wrong, const Run *run, int threads) {
    const Job job = {inference, run, g_array_new(false, false, sizeof(Forecast))};
    const Lineup *any = NULL;
    for (guint i = 0; i < inference->lineups->len; i++) {
        const Lineup *lineup = inference->lineups->pdata[i];
        if (!lineup_is_right(lineup, wrong))
            continue;
        any = any ? any : lineup;
        const bool has_base = lineup->base && lineup_is_right(lineup->base, wrong);
        for (const int64_t *tokens = inference->batches; *tokens; tokens++)
            add_forecasts(
                &job, lineup,
                (Forecast){.lineup = lineup->name,
                           .base = has_base ? lineup->base->name : NULL,
                           .guest = lineup->guest ? g_intern_string(lineup->guest->variant) : NULL,
                           .tokens = *tokens,
                           .threads = threads},
                false);
    }
    // A prompt reads each weight once for many tokens, so memory is far from being its limit.
    if (any && inference->batches[0] == 1)
        add_forecasts(
            &job, any,
            (Forecast){.lineup = g_intern_string(MEMORY_LINEUP), .tokens = 1, .threads = threads},
            true);
    prediction_sort(job.prediction);
    return job.prediction;
}
