#include "report/prediction_text.h"

#include "report/text.h"
#include "runs/prediction.h"

#include <inttypes.h>

#define EACH_FORECAST(name, prediction)                                                            \
    for (const Forecast *name = first_of(prediction);                                              \
         name < first_of(prediction) + (prediction)->len; name++)

static const Forecast *first_of(const GArray *prediction) {
    return &g_array_index(prediction, Forecast, 0);
}

// Each batch has one such row, and each lineup and type has one row in the first batch.
static bool heads_batch(const GArray *prediction, const Forecast *forecast) {
    return forecast_is_total(forecast) && forecast->lineup == first_of(prediction)->lineup;
}

static bool is_in_first_batch(const GArray *prediction, const Forecast *forecast) {
    return forecast->tokens == first_of(prediction)->tokens;
}

static char *batch_name(int64_t tokens) {
    return tokens == 1 ? g_strdup("generation") : g_strdup_printf("prompt of %" PRId64, tokens);
}

static void add_batch_columns(Table *table, const GArray *prediction, const char *next_column) {
    EACH_FORECAST(batch, prediction) {
        if (!heads_batch(prediction, batch))
            continue;
        g_autofree char *name = batch_name(batch->tokens), *column = g_strconcat(">", name, NULL);
        table_add_column(table, column);
        if (next_column)
            table_add_column(table, next_column);
    }
}

static bool is_left_out(const GArray *prediction, const Forecast *part) {
    return isnan(part->ms) && part->lineup == first_of(prediction)->lineup &&
           is_in_first_batch(prediction, part);
}

static void print_rates_heading(const GArray *prediction, Style style, FILE *out) {
    double timed = 1;
    EACH_FORECAST(part, prediction) {
        timed -= is_left_out(prediction, part) ? part->weight_share : 0;
    }
    g_autofree char *share = format_share(timed);
    g_autofree char *heading =
        timed < 1
            ? g_strdup_printf("Tokens a second, from the products of %s of the weights", share)
            : g_strdup("Tokens a second, from the matrix products alone");
    print_heading(heading, style, out);
}

// More would be noise, and could differ once the rate has been stored and read again.
static double to_three_digits(double rate) {
    const double step = pow(10, floor(log10(fmax(rate, 1))) - 2);
    return round(rate / step) * step;
}

static void print_rates(const GArray *prediction, Style style, FILE *out) {
    bool has_speedups = false;
    EACH_FORECAST(forecast, prediction) {
        has_speedups |= forecast->base != NULL;
    }
    g_autoptr(Table) table = table_new("kernels");
    add_batch_columns(table, prediction, has_speedups ? ">speedup" : NULL);
    EACH_FORECAST(lineup, prediction) {
        if (!forecast_is_total(lineup) || !is_in_first_batch(prediction, lineup))
            continue;
        table_text(table, forecast_is_memory(lineup) ? "memory's bound" : lineup->lineup);
        EACH_FORECAST(batch, prediction) {
            if (!heads_batch(prediction, batch))
                continue;
            const Forecast *own =
                find_forecast(prediction, lineup->lineup, batch->tokens, ALL_TYPES);
            add_figure(table, own ? to_three_digits(own->tokens_per_s) : NAN, "");
            if (has_speedups)
                add_figure(table, own && own->base ? batch->ms / own->ms : NAN, "x");
        }
    }
    print_rates_heading(prediction, style, out);
    print_table(table, style, out);
}

static void print_shares(const GArray *prediction, Style style, FILE *out) {
    g_autoptr(Table) table = table_new("kernels,type,variant,>weights");
    add_batch_columns(table, prediction, NULL);
    EACH_FORECAST(part, prediction) {
        if (!part->kernels || part->guest || !is_in_first_batch(prediction, part))
            continue;
        table_text(table, part->lineup);
        table_text(table, part->type);
        table_text(table, part->kernels);
        add_share(table, part->weight_share);
        EACH_FORECAST(batch, prediction) {
            if (!heads_batch(prediction, batch))
                continue;
            const Forecast *own =
                find_forecast(prediction, part->lineup, batch->tokens, part->type);
            add_share(table, own ? own->time_share : NAN);
        }
    }
    print_heading("Each type's share of the weights, and of the time", style, out);
    print_table(table, style, out);
}

static void print_guests(const GArray *prediction, Style style, FILE *out) {
    EACH_FORECAST(lineup, prediction) {
        if (!lineup->guest || !lineup->base || !forecast_is_total(lineup) ||
            !is_in_first_batch(prediction, lineup))
            continue;
        g_autoptr(GString) changes = g_string_new(NULL);
        EACH_FORECAST(own, prediction) {
            if (own->lineup != lineup->lineup || !forecast_is_total(own))
                continue;
            g_autofree char *name = batch_name(own->tokens), *speedup = format_figure(own->speedup);
            g_string_append_printf(changes, "%s%s%s %sx as fast", changes->len ? ", and " : "",
                                   own->tokens > 1 ? "a " : "", name, speedup);
        }
        print_sentence(style, out, "In place of %s's own kernel, %s makes %s.", lineup->base,
                       lineup->guest, changes->str);
    }
}

static void print_left_out(const Run *run, Style style, FILE *out) {
    const GArray *prediction = run->prediction;
    g_autoptr(GString) types = g_string_new(NULL);
    EACH_FORECAST(part, prediction) {
        if (!is_left_out(prediction, part))
            continue;
        g_autofree char *share = format_share(part->weight_share);
        g_string_append_printf(types, "%s%s, with %s of the weights", types->len ? "; " : "",
                               part->type, share);
    }
    const bool has_ggml = json_object_get(json_object_get(run->facts, "sources"), "ggml");
    if (types->len)
        print_sentence(style, out, "Left out for want of a kernel: %s.", types->str);
    print_sentence(
        style, out, "These are upper bounds: attention, norms and sampling are left out.%s",
        has_ggml ? "" : " Give --ggml to add llama.cpp's figures, and the types that only it has.");
}

static void print_subject(const Run *run, Style style, FILE *out) {
    const Forecast *total = first_of(run->prediction);
    const json_t *model = json_object_get(json_object_get(run->facts, "sources"), "model");
    const char *file = json_string_value(json_object_get(model, "file"));
    g_autofree char *machine = describe_machine(run),
                    *millions = format_figure((double)total->weights / 1e6),
                    *bytes = format_bytes(total->bytes);
    print_sentence(style, out, "%s; %" PRId64 " thread%s", machine, total->threads,
                   total->threads == 1 ? "" : "s");
    print_sentence(style, out, "%s: a token meets %s million weights, in %s.",
                   file ? file : "The model", millions, bytes);
}

static void print_data(const Run *run, Style style, FILE *out) {
    g_autoptr(Table) table = prediction_table(run->prediction), summary = run_summary(run);
    if (style == AS_CSV) {
        table_print(table, style, out);
        return;
    }
    json_auto_t *whole = json_pack("{s:O, s:o, s:o}", "run", run->facts, "prediction",
                                   table_to_json(table), "results", table_to_json(summary));
    print_json(whole, out);
}

void print_prediction(const void *subject, Style style, FILE *out) {
    const Run *run = subject;
    if (style == AS_CSV || style == AS_JSON) {
        print_data(run, style, out);
        return;
    }
    print_title("packbench", style, out);
    print_subject(run, style, out);
    print_rates(run->prediction, style, out);
    print_shares(run->prediction, style, out);
    fputs(style == AS_TEXT ? "\n" : "", out);
    print_guests(run->prediction, style, out);
    print_left_out(run, style, out);
    g_autofree char *caveats = caveats_in(run_rows(run));
    if (caveats)
        print_paragraph(caveats, style, out);
    if (style != AS_TEXT) { // the terminal had these on standard error
        print_facts(run, "wrong_kernels", "Wrong, and so not used: ", style, out);
        print_facts(run, "warnings", "", style, out);
    }
    print_ending(style, out);
}
