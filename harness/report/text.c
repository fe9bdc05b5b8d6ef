#include "report/text.h"

#include <math.h>

enum { WIDTH = 80 };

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

char *short_name(Rows work, const Row *row) {
    for (; work.begin < work.end; work.begin++)
        if (work.begin->format != row->format)
            return g_strconcat(row->format, " ", row->variant, NULL);
    return g_strdup(row->variant);
}

char *describe_machine(const Run *run) {
    const json_t *ggml = json_object_get(json_object_get(run->facts, "sources"), "ggml");
    const char *compiler = run_fact(run, "build", "compiler");
    return g_strconcat(run_fact(run, "cpu", "name"), ", ", compiler, ggml ? ", ggml " : NULL,
                       json_string_value(json_object_get(ggml, "version")), NULL);
}

void print_heading(const char *text, Style style, FILE *out) {
    if (style == AS_MARKDOWN) {
        fputs("\n## ", out);
        print_markdown_text(text, out);
        fputs("\n\n", out);
    } else {
        fprintf(out, "\n%s\n", text);
    }
}

void print_paragraph(const char *text, Style style, FILE *out) {
    if (style == AS_MARKDOWN) {
        fputc('\n', out);
        print_markdown_text(text, out);
        fputc('\n', out);
        return;
    }
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    int column = 0;
    for (char **word = words; *word; word++) {
        if (column && column + 1 + (int)strlen(*word) > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%s%s", column ? " " : "", *word);
    }
    fputc('\n', out);
}

#define add_measured(table, format, value)                                                         \
    (isnan(value) ? table_text(table, NULL) : table_printf(table, format, value))

static void add_figure(Table *table, double value, const char *unit) {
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
    table_print(table, style, out);
    for (const Row *row = group.begin; row < group.end; row++) {
        if (isnan(row->repack_ns_per_weight))
            continue;
        g_autofree char *name = short_name(group, row);
        g_autofree char *rate = format_figure(1 / row->repack_ns_per_weight);
        g_autofree char *note =
            g_strdup_printf("%s first repacks the weights, once, at %s Gw/s in cache.", name, rate);
        print_paragraph(note, style, out);
    }
}

static void add_winner(Table *table, Rows group) {
    g_autofree char *name = short_name(group, group.begin);
    table_printf(table, "%s%s", name, row_ties(group, group.begin) ? " =" : "");
    add_figure(table, group.begin->speedup, "x");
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
    g_autofree char *columns = g_strconcat(
        "winners,in ", sizes_differ ? "the smallest set" : smallest, ",>speedup",
        several_sizes ? ",in " : NULL, sizes_differ ? "the largest" : largest, ",>speedup", NULL);
    g_autoptr(Table) table = table_new(columns);
    for (rest = run_rows(run); take_work(&rest, &work);) {
        table_printf(table, "%s %s", work.begin->family, work.begin->op);
        take_group(&work, &first);
        for (last = first; work.begin < work.end;)
            take_group(&work, &last);
        add_winner(table, first);
        if (several_sizes)
            add_winner(table, last);
    }
    fputc('\n', out);
    table_print(table, style, out);
}

static void print_facts(const Run *run, const char *key, const char *prefix, FILE *out) {
    const json_t *list = json_object_get(run->facts, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *text =
            g_strconcat(prefix, json_string_value(json_array_get(list, i)), NULL);
        print_paragraph(text, AS_MARKDOWN, out);
    }
}

void print_report(const Run *run, Style style, FILE *out) {
    g_autofree char *machine = describe_machine(run);
    if (style == AS_MARKDOWN)
        fputs("# packbench\n", out);
    print_paragraph(machine, style, out);
    print_paragraph(
        "Gw/s is billions of weights a second. Speedups are over each group's baseline, with a 95% "
        "interval; = marks a tie. Ceiling is the share of a bare loop's speed.",
        style, out);
    if (style == AS_MARKDOWN) {
        print_facts(run, "warnings", "", out);
        print_facts(run, "wrong_kernels", "Wrong, and so not ranked: ", out);
        print_winners(run, style, out);
    }
    Rows rest = run_rows(run), group;
    while (take_group(&rest, &group))
        print_group(run, group, style, out);
    if (style == AS_TEXT) {
        print_winners(run, style, out);
        if (caveat_in(run_rows(run)))
            print_paragraph(caveat_in(run_rows(run)), style, out);
    }
}
