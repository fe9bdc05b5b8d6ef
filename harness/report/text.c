#include "report/text.h"

#include "report/figures.h"
#include "runs/statistics.h"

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
    GString *text = g_string_new(run_fact(run, "cpu", "name"));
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
    add_figure(table, row->gb_per_s, "");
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

static char *describe_group(const Row *first) {
    g_autofree char *bytes = format_bytes(first->bytes);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s %s, %s (%s", first->family, first->op, first->size, bytes);
    if (first->row_weights)
        g_string_append_printf(title, ", %" G_GINT64_FORMAT " x %" G_GINT64_FORMAT,
                               first->weights / first->row_weights, first->row_weights);
    if (first->threads > 1)
        g_string_append_printf(title, ", %" G_GINT64_FORMAT " threads", first->threads);
    g_string_append_c(title, ')');
    if (first->ceiling) {
        g_autofree char *rate = format_figure(first->ceiling_gweights_per_s);
        g_string_append_printf(title, "; ceiling: %s, %s Gw/s", first->ceiling, rate);
    }
    return g_string_free(title, false);
}

static void print_group(const Run *run, Rows group, Style style, FILE *out) {
    const json_t *events = json_object_get(run->facts, "events");
    const bool counted = !isnan(group.begin->cycles_per_weight);
    g_autoptr(Table) table =
        table_new(counted ? "#,kernel,>Gw/s,>GB/s,>speedup,>interval,>ceiling,>cyc/w,>ins/w"
                          : "#,kernel,>Gw/s,>GB/s,>speedup,>interval,>ceiling");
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

static bool is_over_scalar(Rows group) {
    return row_is_scalar(find_row(group, group.begin->baseline));
}

typedef enum { NO_GROUP, SOME_GROUPS, EVERY_GROUP } Extent;

static Extent over_scalar(const Run *run) {
    bool any = false, all = true;
    for (Rows rest = run_rows(run), group; take_group(&rest, &group);) {
        any |= is_over_scalar(group);
        all &= is_over_scalar(group);
    }
    return all ? EVERY_GROUP : any ? SOME_GROUPS : NO_GROUP;
}

static void add_winner(Table *table, Rows group, Extent scalar) {
    g_autofree char *name = short_name(group, group.begin);
    g_autofree char *speedup = format_figure(group.begin->speedup);
    table_printf(table, "%s%s", name, row_ties(group, group.begin) ? " =" : "");
    table_printf(table, "%s%sx", scalar == SOME_GROUPS && is_over_scalar(group) ? "*" : "",
                 speedup);
}

// One line for each work, so that it fits a screen: the smallest size and the largest.
static void print_winners(const Run *run, Style style, FILE *out) {
    Rows rest = run_rows(run), work, first, last;
    const char *smallest = rest.begin->size, *largest = rest.end[-1].size;
    bool sizes_differ = false, several_sizes = false;
    while (take_work(&rest, &work)) {
        sizes_differ |= work.begin->size != smallest || work.end[-1].size != largest;
        several_sizes |= work.begin->size != work.end[-1].size;
    }
    const Extent scalar = over_scalar(run);
    g_autoptr(Table) table = table_new("winners");
    const char *const sizes[] = {sizes_differ ? "the smallest set" : smallest,
                                 sizes_differ ? "the largest" : largest};
    for (int i = 0; i <= several_sizes; i++) {
        g_autofree char *column = g_strconcat("in ", sizes[i], NULL);
        table_add_column(table, column);
        table_add_column(table, ">speedup");
    }
    for (rest = run_rows(run); take_work(&rest, &work);) {
        table_printf(table, "%s %s", work.begin->family, work.begin->op);
        take_group(&work, &first);
        for (last = first; work.begin < work.end;)
            take_group(&work, &last);
        add_winner(table, first, scalar);
        if (several_sizes)
            add_winner(table, last, scalar);
    }
    fputc('\n', out);
    print_table(table, style, out);
    if (scalar != NO_GROUP)
        print_paragraph(scalar == EVERY_GROUP ? "These speedups are over scalar loops."
                                              : "Those marked * are over a scalar loop.",
                        style, out);
}

static char *describe_win(Rows group) {
    g_autofree char *name = short_name(group, group.begin);
    g_autofree char *baseline = short_name(group, find_row(group, group.begin->baseline));
    g_autofree char *speedup = format_figure(group.begin->speedup);
    if (group.begin->kernel == group.begin->baseline)
        return g_strdup_printf("nothing beats %s in %s", name, group.begin->size);
    return g_strdup_printf("%s is %sx as fast as %s in %s", name, speedup, baseline,
                           group.begin->size);
}

static void print_headline(const Run *run, Style style, FILE *out) {
    g_autofree double *wins = g_new(double, run->rows->len);
    Rows rest = run_rows(run), group, best = {0};
    guint groups = 0, gains = 0, scalar = 0;
    while (take_group(&rest, &group)) {
        wins[groups++] = group.begin->speedup;
        scalar += is_over_scalar(group);
        gains += find_row(group, group.begin->baseline)->rank != group.begin->rank;
        if (!best.begin || group.begin->speedup > best.begin->speedup)
            best = group;
    }
    if (!gains || !best.begin) {
        print_answer("No kernel beats its baseline.", style, out);
        return;
    }
    g_autofree char *win = describe_win(best), *typical = format_figure(median(wins, groups));
    g_autofree char *tally =
        g_strdup_printf("A kernel beats the baseline in %u of %u groups, and the median winner is "
                        "%sx as fast. In %u the baseline is a scalar loop. The largest gain is in ",
                        gains, groups, typical, scalar);
    g_autofree char *text = g_strdup_printf("%s%s %s: %s.", groups > 1 ? tally : "",
                                            best.begin->family, best.begin->op, win);
    print_answer(text, style, out);
}

void print_facts(const Run *run, const char *key, const char *prefix, Style style, FILE *out) {
    const json_t *list = json_object_get(run->facts, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        print_sentence(style, out, "%s%s", prefix, json_string_value(json_array_get(list, i)));
}

static void print_key(Style style, FILE *out) {
    print_paragraph(
        "Gw/s is billions of weights a second. Speedups are over each group's baseline; = marks a "
        "tie. Ceiling is the share of a bare loop's speed. An interval (95%) covers noise and "
        "placement within this run. It does not cover drift between runs, which is largest beyond "
        "L2.",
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

static void print_folded_work(const Run *run, Rows work, bool unfolded, FILE *out) {
    const char *family = work.begin->family, *op = work.begin->op;
    Rows rest = work, smallest;
    take_group(&rest, &smallest);
    g_autofree char *heading = g_strconcat(family, " ", op, NULL), *gist = describe_win(smallest);
    g_autofree char *ranking = figure_name("ranking", family, op);
    g_autofree char *sizes = figure_name("sizes", family, op);
    print_fold(heading, gist, unfolded, AS_HTML, out);
    print_figure(ranking, "Speedups at each size", AS_HTML, out);
    print_figure(sizes, "Throughput by working set", AS_HTML, out);
    print_groups(run, work, AS_HTML, out);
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
    print_key(style, out);
    print_facts(run, "warnings", "", style, out);
    if (style == AS_HTML)
        print_folded_works(run, out);
    else
        print_groups(run, run_rows(run), style, out);
    print_ending(style, out);
}

static void print_for_terminal(const Run *run, FILE *out) {
    g_autofree char *machine = describe_machine(run);
    print_paragraph(machine, AS_TEXT, out);
    print_key(AS_TEXT, out);
    print_groups(run, run_rows(run), AS_TEXT, out);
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
