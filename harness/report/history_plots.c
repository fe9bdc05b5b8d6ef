#include "report/history_plots.h"

#include "report/figures.h"
#include "report/labels.h"
#include "report/panels.h"
#include "report/text.h"

// However many runs there are, a line has a bounded number of points.
enum { MOST_SAMPLES = 64, MOST_MARKS = 8, MOST_TICKS = 5 };

static Mark mark_of(Fate fate) {
    static const Mark marks[FATE_COUNT] = {
        [SLOWER] = SLOWER_MARK, [FASTER] = FASTER_MARK, [ADDED] = NEW_MARK,
        [WAS_WRONG] = NEW_MARK, [VANISHED] = GONE_MARK, [NOW_WRONG] = GONE_MARK};
    return marks[fate];
}

// Evenly spaced points, and both sides of the latest changes.
static void trace(const void *history, const Setting *setting, const Row *kernel, GArray *spots) {
    const GArray *series = history_series(history, setting, kernel->kernel);
    if (!series)
        return;
    const guint stride = (series->len + MOST_SAMPLES - 1) / MOST_SAMPLES, last = series->len - 1;
    guint marks = 0;
    bool precedes_mark = false;
    for (guint i = series->len; i-- > 0;) {
        const Point *point = &g_array_index(series, Point, i);
        const Mark end = i == last ? mark_of(history_end(history, kernel->kernel)) : NO_MARK;
        const Mark mark = marks == MOST_MARKS ? NO_MARK : end ? end : mark_of(point->fate);
        const Spot spot = {point->run, point->row->gweights_per_s, mark == NEW_MARK, mark, false};
        if (mark || precedes_mark || i == last || i % stride == 0)
            g_array_prepend_val(spots, spot);
        precedes_mark = mark != NO_MARK;
        marks += precedes_mark;
    }
}

char *history_figure(const History *history, const Work *work) {
    g_autofree char *kind = g_strconcat("history-", history->computer->label, NULL);
    return figure_name(kind, work->family, work->op);
}

bool plot_history(const History *history, const Work *work, GError **error) {
    const GPtrArray *runs = history->computer->runs;
    g_autoptr(GPtrArray) ticks = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(ticks, (int)runs->len);
    const guint gaps = runs->len - 1;
    // A few runs get evenly spaced ticks; among many, nobody sees a tick that is one run off.
    const guint stride = gaps < 4 * MOST_TICKS ? (gaps + MOST_TICKS - 2) / (MOST_TICKS - 1)
                                               : gaps / (MOST_TICKS - 1);
    for (guint back = 0; back <= gaps; back += stride)
        ticks->pdata[gaps - back] =
            g_strdup_printf("%.30s", ((const Stored *)runs->pdata[gaps - back])->origin);
    g_autofree char *subject = title_of(work), *name = history_figure(history, work);
    g_autofree char *title =
        g_strconcat(subject, ": ", unit_of(work->kernels->pdata[0]), ", run by run", NULL);
    g_autofree char *machine = describe_machine(history->computer->face);
    const Panels panels = {work, trace, history, runs->len, false, title, machine, ticks, NULL};
    return plot_panels(&panels, name, error);
}
