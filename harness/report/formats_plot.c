#include "report/formats_plot.h"

#include "report/figures.h"
#include "report/formats.h"
#include "report/gnuplot.h"
#include "report/text.h"
#include "sources/user.h"

#define FILE_NAME "formats.svg"

static const Row *any_row(const FormatWins *format) {
    return format->wins[NARROWEST].subject ?: format->wins[STREAMED].subject;
}

static bool is_on_gpu(const FormatWins *format) {
    return strcmp(any_row(format)->isa, "cuda") == 0;
}

// On one scale with a GPU's bars, a CPU's could not be told apart.
static void keep_one_device(GArray *formats) {
    bool has_cpu = false;
    for (guint f = 0; f < formats->len; f++)
        has_cpu |= !is_on_gpu(&g_array_index(formats, FormatWins, f));
    for (guint f = formats->len; has_cpu && f-- > 0;)
        if (is_on_gpu(&g_array_index(formats, FormatWins, f)))
            g_array_remove_index(formats, f);
}

static char *title_of_panel(const Row *first) {
    g_autofree char *load = describe_load(first);
    return g_strconcat(load, strstr(load, "DRAM") ? NULL : ", ", first->size, NULL);
}

static char *note_on(const Row *row, const Win *win) {
    g_autofree char *rate = format_figure(row->gweights_per_s), *lead = format_figure(lead_of(win));
    if (strcmp(row->isa, USER_ISA) == 0)
        return g_strconcat(rate, " (yours)", NULL);
    if (row_is_scalar(row))
        return g_strconcat(rate, " (scalar)", NULL);
    const bool shows_lead =
        !row_is_ggml(row) && row_is_ggml(win->rival) && !row_is_scalar(win->rival);
    return g_strconcat(rate, shows_lead ? " (" : NULL, lead, "x)", NULL);
}

static void add_bars(Plot *plot, int panel, guint line, const FormatWins *format, const Win *win,
                     const char *panel_title) {
    for (int of_ggml = 0; of_ggml < 2; of_ggml++) {
        const Row *row = fastest_of(win->group, format->format, of_ggml);
        if (!row)
            continue;
        g_autofree char *note = note_on(row, win);
        plot_cell(plot, "%d", panel);
        plot_cell(plot, "%u", line);
        plot_cell(plot, "%g", row->gweights_per_s);
        plot_cell(plot, "%d", of_ggml);
        plot_cell(plot, "%s", format->format);
        plot_cell(plot, isnan(format->bits) ? " " : "%.3g bits", format->bits);
        plot_cell(plot, "%s", note);
        plot_cell(plot, "%s", panel_title);
        plot_end_line(plot);
    }
}

// NULL if no format was timed under this load.
static char *title_of_load(const GArray *formats, Load load) {
    const Row *first = NULL;
    bool sizes_differ = false;
    for (guint f = 0; f < formats->len; f++) {
        const Row *row = g_array_index(formats, FormatWins, f).wins[load].subject;
        first = first ? first : row;
        sizes_differ |= row && row->size != first->size;
    }
    if (!first)
        return NULL;
    if (!sizes_differ)
        return title_of_panel(first);
    g_autofree char *what = describe_load(first);
    return g_strconcat(what, ", largest ", first->op, NULL);
}

static char *caveats_of(const GArray *formats) {
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Rows));
    for (guint f = 0; f < formats->len; f++)
        for (Load load = 0; load < LOAD_COUNT; load++)
            g_array_append_val(groups, g_array_index(formats, FormatWins, f).wins[load].group);
    return caveats_in_groups(groups);
}

bool add_formats_plot(const Run *run, GError **error) {
    g_autoptr(GArray) formats = formats_of(run);
    keep_one_device(formats);
    if (formats->len < 2)
        return true;
    Plot plot = plot_new();
    int panel = 0, longest = 0;
    for (Load load = 0; load < LOAD_COUNT; load++) {
        g_autofree char *title = title_of_load(formats, load);
        for (guint f = 0; f < formats->len; f++) {
            const FormatWins *format = &g_array_index(formats, FormatWins, f);
            longest = MAX(longest, (int)strlen(format->format));
            if (format->wins[load].subject)
                add_bars(&plot, panel, f, format, &format->wins[load], title);
        }
        panel += title != NULL;
    }
    const int64_t threads = any_row(&g_array_index(formats, FormatWins, 0))->threads;
    g_autofree char *machine = describe_machine(run), *caveats = caveats_of(formats);
    plot_argument(&plot, "Billions of multiply-adds a second, by format");
    plot_argument(&plot, "%s, %" G_GINT64_FORMAT " thread%s", machine, threads,
                  threads == 1 ? "" : "s");
    plot_argument(&plot, "%s", caveats ? caveats : " ");
    plot_argument(&plot, "%d", longest);
    return plot_finish(&plot, FORMATS_SCRIPT, FILE_NAME, error);
}

void print_formats_plot(Style style, FILE *out) {
    print_figure(FILE_NAME, "The formats side by side", style, out);
}
