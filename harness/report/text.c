#include "report/text.h"

#include "platform/cores.h"
#include "report/batch_plots.h"
#include "report/batch_text.h"
#include "report/figures.h"
#include "report/winners.h"

#include <math.h>

char *format_bytes(int64_t bytes) {
    const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    double value = (double)bytes;
    int unit = 0;
    for (; value >= 1000 && unit < 3; unit++)
        value /= 1024;
    return g_strdup_printf("%.3g %s", value, units[unit]);
}

char *format_figure(double value) {
    return g_strdup_printf("%.*f", value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, value);
}

const char *unit_of(const Row *row) {
    return row_is_batch(row) ? "billions of multiply-adds a second"
                             : "billions of weights a second";
}

GPtrArray *distinct_kernels(Rows rows) {
    GPtrArray *kernels = g_ptr_array_new();
    for (const Row *row = rows.begin; row < rows.end; row++)
        if (find_row(rows, row->kernel) == row)
            g_ptr_array_add(kernels, (void *)(uintptr_t)row);
    return kernels;
}

char *name_of_row(const Row *row, bool with_format) {
    return g_strconcat(with_format ? row->format : "", with_format ? " " : "", row->variant,
                       g_strcmp0(row->loop, SCALAR_LOOP) == 0 ? " (scalar)" : NULL, NULL);
}

char *short_name(Rows work, const Row *row) {
    while (work.begin < work.end && work.begin->format == row->format)
        work.begin++;
    return name_of_row(row, work.begin < work.end);
}

char *describe_machine(const Run *run) {
    const json_t *ggml = json_object_get(json_object_get(run->facts, "sources"), "ggml");
    const char *const parts[][2] = {
        {", ", run_fact(run, "gpu", "name")},
        {", ", run_fact(run, "build", "compiler")},
        {", ggml ", json_string_value(json_object_get(ggml, "version"))}};
    g_autofree char *cpu = cpu_title(run_fact(run, "cpu", "name"));
    GString *text = g_string_new(cpu);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i][1])
            g_string_append_printf(text, "%s%s", parts[i][0], parts[i][1]);
    return g_string_free(text, false);
}

GDateTime *date_of(const Run *run) {
    g_autoptr(GDateTime) date =
        g_date_time_new_from_iso8601(json_string_value(json_object_get(run->facts, "date")), NULL);
    return g_date_time_to_utc(date);
}

char *describe_origin(const Run *run) {
    g_autoptr(GDateTime) date = date_of(run);
    g_autofree char *minute = g_date_time_format(date, "%F %R");
    return g_strconcat(minute, " ", run_fact(run, "build", "commit"), NULL);
}

void add_figure(Table *table, double value, const char *unit) {
    g_autofree char *figure = format_figure(value);
    table_printf(table, "%s%s", isnan(value) ? "" : figure, isnan(value) ? "" : unit);
}

static void add_ranked_row(Table *table, Rows group, const Row *row, bool counted) {
    g_autofree char *name = short_name(group, row);
    g_autofree char *low = format_figure(row->speedup_lo), *high = format_figure(row->speedup_hi);
    table_printf(table, "%" G_GINT64_FORMAT "%s", row->rank, row_ties(group, row) ? "=" : "");
    table_text(table, name);
    add_figure(table, row->gweights_per_s, "");
    if (row_is_batch(row)) {
        add_figure(table, row->ns_per_call / 1000, "");
        add_figure(table, gflops_of(row->gweights_per_s), "");
    } else {
        add_figure(table, row->gb_per_s, "");
    }
    add_figure(table, row->speedup, "x");
    if (row->kernel == row->baseline)
        table_text(table, "baseline");
    else
        table_printf(table, "%s-%s", low, high);
    add_measured(table, "%.0f%%", 100 * row->ceiling_share);
    if (counted) {
        add_measured(table, "%#.3g", row->cycles_per_weight);
        add_measured(table, "%#.3g", row->instructions_per_weight);
    }
}

char *describe_extent(const Row *row) {
    g_autofree char *bytes = format_bytes(row->bytes);
    GString *text = g_string_new(bytes);
    if (row->row_weights)
        g_string_append_printf(text, ", %" G_GINT64_FORMAT " x %" G_GINT64_FORMAT,
                               row->weights / row->row_weights, row->row_weights);
    if (row->threads > 1)
        g_string_append_printf(text, ", %" G_GINT64_FORMAT " threads", row->threads);
    return g_string_free(text, false);
}

static char *describe_group(const Row *first) {
    g_autofree char *extent = describe_extent(first);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s %s, %s (%s)", first->family, first->op, row_size_title(first),
                    extent);
    if (first->ceiling) {
        g_autofree char *rate = format_figure(first->ceiling_gweights_per_s);
        g_string_append_printf(title, "; ceiling: %s, %s Gw/s", first->ceiling, rate);
    }
    return g_string_free(title, false);
}

static void print_group(const Run *run, Rows group, Style style, FILE *out) {
    const json_t *events = json_object_get(run->facts, "events");
    const bool counted = !isnan(group.begin->cycles_per_weight);
    g_autofree char *columns =
        g_strconcat("#,kernel,>Gw/s,", row_is_batch(group.begin) ? ">us,>GFLOPS" : ">GB/s",
                    ",>speedup,>interval,>ceiling", counted ? ",>cyc/w,>ins/w" : NULL, NULL);
    g_autoptr(Table) table = table_new(columns);
    for (size_t e = 0; e < json_array_size(events); e++) {
        g_autofree char *name =
            g_strconcat(">", json_string_value(json_array_get(events, e)), "/w", NULL);
        table_add_column(table, name);
    }
    for (const Row *row = group.begin; row < group.end; row++) {
        add_ranked_row(table, group, row, counted);
        for (size_t e = 0; e < json_array_size(events); e++)
            add_measured(table, "%.3g", row->events_per_weight[e]);
    }
    g_autofree char *title = describe_group(group.begin);
    print_heading(title, style, out);
    print_table(table, style, out);
    for (const Row *row = group.begin; row < group.end; row++) {
        if (isnan(row->repack_ns_per_weight))
            continue;
        g_autofree char *name = short_name(group, row);
        g_autofree char *rate = format_figure(1 / row->repack_ns_per_weight);
        print_sentence(style, out, "%s first repacks the weights, once, at %s Gw/s in cache.", name,
                       rate);
    }
}

void print_facts(const Run *run, const char *key, const char *prefix, Style style, FILE *out) {
    const json_t *list = json_object_get(run->facts, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        print_sentence(style, out, "%s%s", prefix, json_string_value(json_array_get(list, i)));
}

static bool has_batches(const Run *run) {
    for (Rows rest = run_rows(run), work; take_work(&rest, &work);)
        if (row_is_batch(work.begin))
            return true;
    return false;
}

static void print_key(const Run *run, Style style, FILE *out) {
    print_paragraph(
        "Gw/s is billions of weights a second. Speedups are over each group's baseline; = marks a "
        "tie. Ceiling is the share of a bare loop's speed. An interval (95%) covers noise and "
        "placement within this run. It does not cover drift between runs, which is largest beyond "
        "L2.",
        style, out);
    if (has_batches(run))
        print_paragraph(BATCH_RATES
                        " GFLOPS is twice Gw/s, and us is microseconds a call. Where "
                        "batches are side by side, * marks the fastest and any that tie with it.",
                        style, out);
}

static void print_caveats(const Run *run, Style style, FILE *out) {
    g_autofree char *caveats = caveats_in(run_rows(run));
    if (caveats)
        print_paragraph(caveats, style, out);
}

static void print_groups(const Run *run, Rows rest, Style style, FILE *out) {
    for (Rows group; take_group(&rest, &group);)
        print_group(run, group, style, out);
}

// Counts of events fit only in the full rankings, which a page has room for in any case.
static void print_work(const Run *run, Rows work, Style style, FILE *out) {
    const bool in_full = style == AS_HTML || json_array_size(json_object_get(run->facts, "events"));
    for (Rows size; take_size(&work, &size);) {
        const bool side_by_side = size.begin->columns != size.end[-1].columns;
        if (side_by_side)
            print_batches(size, style, out);
        if (side_by_side && !in_full)
            print_batch_repacks(size, style, out);
        else
            print_groups(run, size, style, out);
    }
}

static void print_works(const Run *run, bool of_batches, Style style, FILE *out) {
    for (Rows rest = run_rows(run), work; take_work(&rest, &work);)
        if (row_is_batch(work.begin) == of_batches)
            print_work(run, work, style, out);
}

static void print_folded_work(const Run *run, Rows work, bool unfolded, FILE *out) {
    const char *family = work.begin->family, *op = work.begin->op;
    Rows rest = work, smallest;
    take_group(&rest, &smallest);
    g_autofree char *heading = g_strconcat(family, " ", op, NULL), *gist = describe_win(smallest);
    g_autofree char *ranking = figure_name("ranking", family, op);
    g_autofree char *sizes = figure_name("sizes", family, op);
    print_fold(heading, gist, unfolded, AS_HTML, out);
    print_figure(ranking,
                 row_is_batch(work.begin) ? "Throughput in each batch" : "Speedups at each size",
                 AS_HTML, out);
    print_figure(sizes, "Throughput by working set", AS_HTML, out);
    print_work(run, work, AS_HTML, out);
    print_fold_end(AS_HTML, out);
}

static void print_folded_works(const Run *run, FILE *out) {
    print_heading("Plots and full rankings", AS_HTML, out);
    Rows rest = run_rows(run), taken;
    guint works = 0;
    while (take_work(&rest, &taken))
        works++;
    for (rest = run_rows(run); take_work(&rest, &taken);)
        print_folded_work(run, taken, works <= FEW_FOLDS, out);
    for (rest = run_rows(run); take_family(&rest, &taken);) {
        g_autofree char *versus = figure_name("versus", taken.begin->family, NULL);
        if (!figure_exists(versus))
            continue;
        print_fold(taken.begin->family, "its two formats, side by side", works <= FEW_FOLDS,
                   AS_HTML, out);
        print_figure(versus, "Both formats, for each instruction set", AS_HTML, out);
        print_fold_end(AS_HTML, out);
    }
}

static void print_document(const Run *run, Style style, FILE *out) {
    g_autofree char *machine = describe_machine(run), *origin = describe_origin(run);
    print_title("packbench", style, out);
    print_sentence(style, out, "%s; %s", machine, origin);
    print_headline(run, style, out);
    print_facts(run, "wrong_kernels", "Wrong, and so not ranked: ", style, out);
    print_caveats(run, style, out);
    print_winners(run, style, out);
    print_key(run, style, out);
    print_facts(run, "warnings", "", style, out);
    print_batch_plots(run, style, out);
    if (style == AS_HTML) {
        print_folded_works(run, out);
    } else {
        print_works(run, true, style, out);
        print_works(run, false, style, out);
    }
    print_ending(style, out);
}

static void print_for_terminal(const Run *run, FILE *out) {
    g_autofree char *machine = describe_machine(run);
    print_paragraph(machine, AS_TEXT, out);
    print_key(run, AS_TEXT, out);
    print_works(run, false, AS_TEXT, out);
    print_works(run, true, AS_TEXT, out);
    print_winners(run, AS_TEXT, out);
    print_caveats(run, AS_TEXT, out);
}

static void print_summary(const Run *run, Style style, FILE *out) {
    g_autoptr(Table) summary = run_summary(run);
    if (style == AS_CSV) {
        table_print(summary, style, out);
        return;
    }
    json_auto_t *whole =
        json_pack("{s:O, s:o}", "run", run->facts, "results", table_to_json(summary));
    print_json(whole, out);
}

void print_report(const Run *run, Style style, FILE *out) {
    if (style == AS_CSV || style == AS_JSON)
        print_summary(run, style, out);
    else if (style == AS_TEXT)
        print_for_terminal(run, out);
    else
        print_document(run, style, out);
}
