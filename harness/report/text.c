#include "report/text.h"

#include "platform/cores.h"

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

// Rounding never passes a small part off as none, or most as all.
char *format_share(double share) {
    if (isnan(share))
        return NULL;
    if ((share > 0 && share < 0.0005) || (share >= 0.9995 && share < 1))
        return g_strdup(share < 0.5 ? "<0.1%" : ">99.9%");
    return g_strdup_printf("%.*f%%", share > 0 && share < 1, 100 * share);
}

void add_share(Table *table, double share) {
    g_autofree char *text = format_share(share);
    table_text(table, text);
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

bool has_several_formats(Rows rows) {
    for (const Row *row = rows.begin; row < rows.end; row++)
        if (row->format != rows.begin->format)
            return true;
    return false;
}

char *short_name(Rows work, const Row *row) {
    return name_of_row(row, has_several_formats(work));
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

void print_facts(const Run *run, const char *key, const char *prefix, Style style, FILE *out) {
    const json_t *list = json_object_get(run->facts, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        print_sentence(style, out, "%s%s", prefix, json_string_value(json_array_get(list, i)));
}

guint count_works(const Run *run) {
    guint works = 0;
    for (Rows rest = run_rows(run), work; take_work(&rest, &work);)
        works++;
    return works;
}

char *caveats_in_groups(const GArray *groups) {
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row));
    for (guint g = 0; g < groups->len; g++) {
        const Rows group = g_array_index(groups, Rows, g);
        if (group.begin)
            g_array_append_vals(rows, group.begin, (guint)(group.end - group.begin));
    }
    return caveats_in(run_rows(&(Run){.rows = rows}));
}
