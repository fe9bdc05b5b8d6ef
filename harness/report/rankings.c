#include "report/rankings.h"

#include "report/batch_text.h"
#include "report/figures.h"
#include "report/text.h"
#include "report/wins.h"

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
            print_batches(run, size, style, out);
        if (side_by_side && !in_full)
            print_batch_repacks(size, style, out);
        else
            print_groups(run, size, style, out);
    }
}

void print_works(const Run *run, bool of_batches, Style style, FILE *out) {
    for (Rows rest = run_rows(run), work; take_work(&rest, &work);)
        if (row_is_batch(work.begin) == of_batches)
            print_work(run, work, style, out);
}

static void print_folded_work(const Run *run, Rows work, bool unfolded, FILE *out) {
    const char *family = work.begin->family, *op = work.begin->op;
    Rows rest = work, smallest;
    take_group(&rest, &smallest);
    const Win win = win_in(run, smallest);
    g_autofree char *heading = g_strconcat(family, " ", op, NULL), *gist = describe_win(&win);
    g_autofree char *ranking = figure_name("ranking", family, op);
    g_autofree char *sizes = figure_name("sizes", family, op);
    print_fold(heading, gist, unfolded, AS_HTML, out);
    print_figure(ranking,
                 row_is_batch(work.begin) ? "Throughput in each batch" : "The ranking at each size",
                 AS_HTML, out);
    print_figure(sizes, "Throughput by working set", AS_HTML, out);
    print_work(run, work, AS_HTML, out);
    print_fold_end(AS_HTML, out);
}

void print_folded_works(const Run *run, FILE *out) {
    print_heading("Plots and full rankings", AS_HTML, out);
    Rows rest, taken;
    const guint works = count_works(run);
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
