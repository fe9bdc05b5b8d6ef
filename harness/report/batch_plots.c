#include "report/batch_plots.h"

#include "report/figures.h"
#include "report/gnuplot.h"
#include "report/text.h"
#include "report/wins.h"
#include "runs/statistics.h"

// As plots/columns.gp numbers them.
typedef enum { OWN_LINE, GGML_LINE, CEILING_LINE } Kind;

typedef struct {
    Plot plot;
    guint lines;
    int label_length;
} Drawing;

typedef struct {
    Kind kind;
    guint format; // its place in the run, so that it looks the same in every plot
    const char *label;
} Line;

// The first row of each size at which a batch was timed.
static GPtrArray *batch_sizes(const Run *run) {
    GPtrArray *sizes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (Rows rest = run_rows(run), size; take_size(&rest, &size);)
        if (row_is_batch(size.begin) && g_hash_table_add(seen, (void *)(uintptr_t)size.begin->size))
            g_ptr_array_add(sizes, (void *)(uintptr_t)size.begin);
    return sizes;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GPtrArray *batch_formats(const Run *run) {
    GPtrArray *formats = g_ptr_array_new();
    for (Rows rows = run_rows(run); rows.begin < rows.end; rows.begin++)
        if (row_is_batch(rows.begin) && !g_ptr_array_find(formats, rows.begin->format, NULL))
            g_ptr_array_add(formats, (void *)(uintptr_t)rows.begin->format);
    g_ptr_array_sort(formats, by_name);
    return formats;
}

static int by_columns(const void *a, const void *b) {
    return ORDER(((const Rows *)a)->begin->columns, ((const Rows *)b)->begin->columns);
}

static GArray *groups_like(const Run *run, const Row *like) {
    GArray *groups = g_array_new(false, false, sizeof(Rows));
    for (Rows rest = run_rows(run), group; take_group(&rest, &group);)
        if (group.begin->op == like->op && group.begin->size == like->size)
            g_array_append_val(groups, group);
    g_array_sort(groups, by_columns);
    return groups;
}

static const Row *first_in(const GArray *groups, guint index) {
    return g_array_index(groups, Rows, index).begin;
}

static void add_point(Drawing *drawing, const Line *line, int64_t columns, double rate) {
    plot_cell(&drawing->plot, "%u", drawing->lines);
    plot_cell(&drawing->plot, "%" G_GINT64_FORMAT, columns);
    plot_cell(&drawing->plot, "%g", rate);
    plot_cell(&drawing->plot, "%u", line->format);
    plot_cell(&drawing->plot, "%u", line->kind);
    plot_cell(&drawing->plot, "%s", line->label);
    plot_end_line(&drawing->plot);
    drawing->label_length = MAX(drawing->label_length, (int)strlen(line->label));
}

static void add_format(Drawing *drawing, const GArray *groups, const char *format, guint place,
                       Kind kind) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    bool scalar = true;
    for (guint g = 0; g < groups->len; g++) {
        const Row *row = fastest_of(g_array_index(groups, Rows, g), format, kind == GGML_LINE);
        if (row)
            g_ptr_array_add(rows, (void *)(uintptr_t)row);
        scalar &= !row || row_is_scalar(row);
    }
    g_autofree char *label =
        g_strconcat(format, kind == GGML_LINE ? " ggml" : "", scalar ? " (scalar)" : "", NULL);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        add_point(drawing, &(Line){kind, place, label}, row->columns, row->gweights_per_s);
    }
    drawing->lines += rows->len > 0;
}

// The bare loop is the same for every format and batch, so all its timings make one level line.
static void add_ceiling(Drawing *drawing, const GArray *groups) {
    g_autofree double *rates = g_new(double, groups->len);
    size_t count = 0;
    for (guint g = 0; g < groups->len; g++)
        if (!isnan(first_in(groups, g)->multiply_gweights_per_s))
            rates[count++] = first_in(groups, g)->multiply_gweights_per_s;
    if (!count)
        return;
    const Line line = {CEILING_LINE, 0, "multiply ceiling"};
    add_point(drawing, &line, first_in(groups, 0)->columns, median(rates, count));
    add_point(drawing, &line, first_in(groups, groups->len - 1)->columns, median(rates, count));
    drawing->lines++;
}

// The counts that were timed, less any whose label would run into the one before.
static char *ticks_of(const GArray *groups) {
    enum { MOST_TICKS = 14 };
    const double span =
        (double)first_in(groups, groups->len - 1)->columns / (double)first_in(groups, 0)->columns;
    GString *ticks = g_string_new(NULL);
    double last = 0;
    for (guint g = 0; g < groups->len; g++) {
        const int64_t columns = first_in(groups, g)->columns;
        if ((double)columns < last * pow(span, 1.0 / MOST_TICKS) * 0.999)
            continue;
        g_string_append_printf(ticks, " %" G_GINT64_FORMAT, columns);
        last = (double)columns;
    }
    return g_string_free(ticks, false);
}

static char *name_of_plot(const Row *like) {
    return figure_name("columns", like->size, NULL);
}

static bool plot_batches(const Run *run, const Row *like, GError **error) {
    g_autoptr(GArray) groups = groups_like(run, like);
    if (first_in(groups, 0)->columns == first_in(groups, groups->len - 1)->columns)
        return true;
    g_autoptr(GPtrArray) formats = batch_formats(run);
    Drawing drawing = {.plot = plot_new()};
    add_ceiling(&drawing, groups);
    for (guint f = 0; f < formats->len; f++) {
        add_format(&drawing, groups, formats->pdata[f], f, OWN_LINE);
        add_format(&drawing, groups, formats->pdata[f], f, GGML_LINE);
    }
    g_autofree char *threads = g_strdup_printf(", %" G_GINT64_FORMAT " threads", like->threads);
    g_autofree char *machine = describe_machine(run), *caveats = caveats_in_groups(groups);
    g_autofree char *ticks = ticks_of(groups), *name = name_of_plot(like);
    Plot *plot = &drawing.plot;
    plot_argument(plot, "%s, %s%s: each format at its fastest, by batch size", like->op, like->size,
                  like->threads > 1 ? threads : "");
    plot_argument(plot, "%s", machine);
    plot_argument(plot, "%s", caveats ? caveats : " ");
    plot_argument(plot, "%d", drawing.label_length);
    plot_argument(plot, "%s", ticks);
    plot_argument(plot, "%s", unit_of(like));
    return plot_finish(plot, COLUMNS_SCRIPT, name, error);
}

bool add_batch_plots(const Run *run, GError **error) {
    g_autoptr(GPtrArray) sizes = batch_sizes(run);
    for (guint i = 0; i < sizes->len; i++)
        if (!plot_batches(run, sizes->pdata[i], error))
            return false;
    return true;
}

void print_batch_plots(const Run *run, Style style, FILE *out) {
    g_autoptr(GPtrArray) sizes = batch_sizes(run);
    for (guint i = 0, shown = 0; i < sizes->len; i++) {
        g_autofree char *name = name_of_plot(sizes->pdata[i]);
        if (figure_exists(name) && !shown++) {
            print_heading("Formats by batch size", style, out);
            print_paragraph(
                "A kernel unpacks each weight once for several columns. Where the formats' "
                "lines meet, unpacking has stopped mattering.",
                style, out);
        }
        print_figure(name, "Throughput by columns", style, out);
    }
}
