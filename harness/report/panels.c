#include "report/panels.h"

#include "report/labels.h"

#include <math.h>

enum { MARKERS_A_LINE = 12 };

// As plots/panels.gp numbers them.
enum { PANEL_CAPTION, TICK_CAPTION, KERNEL_CAPTION, MARK_CAPTION, NOTE_CAPTION };

typedef struct {
    const Panels *panels;
    Plot plot;       // takes the captions, which come first
    GString *blocks; // two for each panel: the lines, and the markers
    bool kernels_used[MOST_LINES], marks_used[MARK_COUNT];
} Drawing;

static void add_caption(Plot *plot, int kind, double a, double b, const char *text) {
    plot_cell(plot, "%d", kind);
    plot_cell(plot, "%.8g", a);
    plot_cell(plot, "%.8g", b);
    plot_cell(plot, "%s", text);
    plot_end_line(plot);
}

static void add_marker(Plot *markers, const Work *work, guint index, const Spot *spot) {
    const Row *kernel = work->kernels->pdata[index];
    g_autofree char *name = name_in_work(work, kernel);
    g_string_append_printf(markers->data, "%g\t%.4g\t%u\t%d\t%u\t%d\t", spot->x, spot->y,
                           colour_of_isa(kernel->isa), marker_of(work->kernels, index), spot->mark,
                           spot->named);
    plot_cell(markers, "%s", spot->named ? name : "-");
    plot_end_line(markers);
}

// Returns whether there was anything to draw.
static bool add_panel(Drawing *drawing, const Setting *setting) {
    const Panels *panels = drawing->panels;
    const Work *work = panels->work;
    g_autoptr(GString) lines = g_string_new(NULL), marker_data = g_string_new(NULL);
    Plot markers = {.data = marker_data};
    double lowest = INFINITY, highest = 0;
    for (guint k = 0; k < MIN(work->kernels->len, MOST_LINES); k++) {
        const Row *kernel = work->kernels->pdata[k];
        g_autoptr(GArray) spots = g_array_new(false, false, sizeof(Spot));
        panels->trace(panels->subject, setting, kernel, spots);
        const guint stride = spots->len > MARKERS_A_LINE ? spots->len / 4 : 1;
        for (guint i = 0; i < spots->len; i++) {
            const Spot *spot = &g_array_index(spots, Spot, i);
            g_string_append_printf(lines, "%s%g\t%.4g\t%u\n",
                                   lines->len && (spot->starts || i == 0) ? "\n" : "", spot->x,
                                   spot->y, colour_of_isa(kernel->isa));
            if (spot->mark || (spots->len - 1 - i) % stride == 0)
                add_marker(&markers, work, k, spot);
            drawing->kernels_used[k] = drawing->marks_used[spot->mark] = true;
            lowest = fmin(lowest, spot->y);
            highest = fmax(highest, spot->y);
        }
    }
    if (!lines->len)
        return false;
    add_caption(&drawing->plot, PANEL_CAPTION, lowest, highest, setting->label);
    g_string_append_printf(drawing->blocks, "\n\n%s\n\n%s", lines->str, marker_data->str);
    return true;
}

static void add_ticks(Plot *plot, const GPtrArray *ticks) {
    for (guint x = 0; x < ticks->len; x++) {
        g_auto(GStrv) lines = ticks->pdata[x] ? g_strsplit(ticks->pdata[x], " ", 3) : NULL;
        for (int line = 0; lines && lines[line]; line++)
            if (*lines[line])
                add_caption(plot, TICK_CAPTION, x, line, lines[line]);
    }
}

// Returns the length of its longest entry.
static int add_key(Drawing *drawing) {
    static const char *const mark_names[MARK_COUNT] = {NULL,     "winner",      "slower",
                                                       "faster", "new or back", "gone after"};
    const Work *work = drawing->panels->work;
    int longest = (int)strlen(mark_names[NEW_MARK]);
    for (guint k = 0; k < MOST_LINES; k++) {
        if (!drawing->kernels_used[k])
            continue;
        const Row *kernel = work->kernels->pdata[k];
        g_autofree char *name = name_in_work(work, kernel);
        add_caption(&drawing->plot, KERNEL_CAPTION, colour_of_isa(kernel->isa),
                    marker_of(work->kernels, k), name);
        longest = MAX(longest, (int)strlen(name));
    }
    for (Mark mark = NO_MARK + 1; mark < MARK_COUNT; mark++)
        if (drawing->marks_used[mark])
            add_caption(&drawing->plot, MARK_CAPTION, mark, 0, mark_names[mark]);
    return longest;
}

bool plot_panels(const Panels *panels, const char *name, GError **error) {
    const Work *work = panels->work;
    g_autoptr(GString) blocks = g_string_new(NULL);
    Drawing drawing = {.panels = panels, .plot = plot_new(), .blocks = blocks};
    Plot *plot = &drawing.plot;
    guint setting = 0, drawn = 0;
    for (; setting < work->settings->len && drawn < MOST_PANELS; setting++)
        drawn += add_panel(&drawing, work->settings->pdata[setting]);
    const int longest = add_key(&drawing);
    if (drawn) {
        add_ticks(plot, panels->ticks);
        for (guint i = 0; panels->notes && i < panels->notes->len; i++)
            add_caption(plot, NOTE_CAPTION, 0, 0, panels->notes->pdata[i]);
        g_string_append(plot->data, blocks->str);
    }
    const bool is_cut = setting < work->settings->len || work->kernels->len > MOST_LINES;
    plot_argument(plot, "%s", panels->title);
    plot_argument(plot, "%s", panels->subtitle);
    plot_argument(plot, "%s", is_cut ? "The table has more sizes or kernels than fit here." : " ");
    plot_argument(plot, "%d", longest);
    plot_argument(plot, "%u", panels->columns);
    plot_argument(plot, "%d", panels->is_percentage);
    return plot_finish(plot, PANELS_SCRIPT, name, error);
}
