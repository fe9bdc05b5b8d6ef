#include "report/batch_text.h"

#include "report/text.h"
#include "report/wins.h"

// More batches than this go on in another table.
enum { ACROSS_A_TERMINAL = 3, ACROSS_A_DOCUMENT = 4 };

// The terminal has no room for them. There, the sentences below the table give the winners'.
static bool shows_speedups(Style style) {
    return style != AS_TEXT;
}

static void add_cells(Table *table, Rows group, const Row *row, Style style) {
    g_autofree char *gflops = row ? format_figure(gflops_of(row->gweights_per_s)) : g_strdup("");
    add_figure(table, row ? row->ns_per_call / 1000 : NAN, "");
    table_printf(table, "%s%s", row && row->rank == group.begin->rank ? BEST_MARK : "", gflops);
    if (!shows_speedups(style))
        return;
    if (row && row->kernel == row->baseline)
        table_text(table, "baseline");
    else
        add_figure(table, row ? row->speedup : NAN, "x");
}

static void add_ceilings(Table *table, Rows batches, Style style) {
    table_text(table, "(ceiling)");
    for (Rows group; take_group(&batches, &group);) {
        const double rate = group.begin->ceiling_gweights_per_s;
        add_figure(table, row_products(group.begin) / rate / 1000, "");
        add_figure(table, gflops_of(rate), "");
        if (shows_speedups(style))
            table_text(table, NULL);
    }
}

// In the order of the widest batch, and then those that it lacks.
static GPtrArray *kernels_in_order(Rows size) {
    Rows rest = size, widest = size;
    while (rest.begin < rest.end)
        take_group(&rest, &widest);
    GPtrArray *kernels = distinct_kernels(widest);
    for (const Row *row = size.begin; row < widest.begin; row++)
        if (find_row(size, row->kernel) == row && !find_row(widest, row->kernel))
            g_ptr_array_add(kernels, (void *)(uintptr_t)row);
    return kernels;
}

static void print_some(Rows size, Rows batches, Style style, FILE *out) {
    g_autoptr(Table) table = table_new("kernel \\ columns");
    for (Rows rest = batches, group; take_group(&rest, &group);) {
        g_autofree char *time = g_strdup_printf(">%" G_GINT64_FORMAT ": us", group.begin->columns);
        table_add_column(table, time);
        table_add_column(table, ">GFLOPS");
        if (shows_speedups(style))
            table_add_column(table, ">speedup");
    }
    g_autoptr(GPtrArray) kernels = kernels_in_order(size);
    for (guint k = 0; k < kernels->len; k++) {
        const Row *kernel = kernels->pdata[k];
        if (!find_row(batches, kernel->kernel))
            continue;
        g_autofree char *name = short_name(size, kernel);
        table_text(table, name);
        for (Rows rest = batches, group; take_group(&rest, &group);)
            add_cells(table, group, find_row(group, kernel->kernel), style);
    }
    if (batches.begin->ceiling)
        add_ceilings(table, batches, style);
    if (batches.begin != size.begin)
        fputc('\n', out);
    print_table(table, style, out);
}

// A line each in the terminal, and one paragraph in a document.
static void print_wins(const Run *run, Rows size, Style style, FILE *out) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (Rows group; take_group(&size, &group);) {
        const Win win = win_in(run, group);
        g_autofree char *outcome = describe_win(&win);
        g_string_append_printf(text, "%s%s.", text->len ? " " : "", outcome);
        if (style == AS_TEXT || size.begin == size.end) {
            print_paragraph(text->str, style, out);
            g_string_truncate(text, 0);
        }
    }
}

static void print_baseline_changes(Rows size, Style style, FILE *out) {
    const Row *before = NULL;
    for (Rows rest = size, group; take_group(&rest, &group);) {
        const Row *baseline = find_row(group, group.begin->baseline);
        if (before && before->kernel != baseline->kernel) {
            g_autofree char *old = short_name(size, before), *new = short_name(size, baseline);
            const bool left_out = row_is_scalar(before) && !find_row(group, before->kernel);
            print_sentence(style, out,
                           "From %" G_GINT64_FORMAT " columns the baseline is %s, and not %s%s.",
                           baseline->columns, new, old,
                           left_out ? ": scalar kernels are left out of large batches" : "");
        }
        before = baseline;
    }
}

void print_batches(const Run *run, Rows size, Style style, FILE *out) {
    g_autofree char *extent = describe_extent(size.begin);
    g_autofree char *title = g_strdup_printf("%s %s, %s (%s)", size.begin->family, size.begin->op,
                                             size.begin->size, extent);
    print_heading(title, style, out);
    Rows group;
    for (Rows rest = size; rest.begin < rest.end;) {
        const Row *first = rest.begin;
        for (int i = 0; i < (style == AS_TEXT ? ACROSS_A_TERMINAL : ACROSS_A_DOCUMENT); i++)
            take_group(&rest, &group);
        print_some(size, (Rows){first, rest.begin}, style, out);
    }
    print_wins(run, size, style, out);
    print_baseline_changes(size, style, out);
}

void print_batch_repacks(Rows size, Style style, FILE *out) {
    g_autoptr(GPtrArray) kernels = kernels_in_order(size);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint k = 0; k < kernels->len; k++) {
        const Row *row = kernels->pdata[k];
        if (isnan(row->repack_ns_per_weight))
            continue;
        g_autofree char *name = short_name(size, row),
                        *rate = format_figure(1 / row->repack_ns_per_weight);
        g_string_append_printf(list, "%s%s %s", list->len ? ", " : "", name, rate);
    }
    if (list->len)
        print_sentence(style, out,
                       "These first repack the weights, once, at so many Gw/s in cache: %s.",
                       list->str);
}
