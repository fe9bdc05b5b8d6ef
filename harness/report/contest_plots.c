#include "report/contest_plots.h"

#include "report/figures.h"
#include "report/labels.h"
#include "report/panels.h"

// With more machines, the winners' names would run into each other.
enum { MOST_NAMED = 6 };

static void trace(const void *subject, const Setting *setting, const Row *kernel, GArray *spots) {
    const Contest *contest = subject;
    const guint shown = shown_computers(contest->computers);
    guint index;
    g_ptr_array_find(contest->work->settings, setting, &index);
    const Row *before = NULL;
    for (guint c = 0; c < shown; c++) {
        const Standing *standing = standing_at(contest, index, c);
        const Row *row = row_in(standing, kernel);
        if (row) {
            const bool wins = row == standing->winner;
            const Spot spot = {c, 100 * row->speedup / standing->group.begin->speedup, !before,
                               wins ? WINNER_MARK : NO_MARK, wins && shown <= MOST_NAMED};
            g_array_append_val(spots, spot);
        }
        before = row;
    }
}

char *contest_figure(const Contest *contest) {
    return figure_name("machines", contest->work->family, contest->work->op);
}

bool plot_contest(const Contest *contest, GError **error) {
    g_autoptr(GPtrArray) ticks = g_ptr_array_new(), notes = g_ptr_array_new_with_free_func(g_free);
    for (guint c = 0; c < shown_computers(contest->computers); c++) {
        const Computer *computer = contest->computers->pdata[c];
        g_ptr_array_add(ticks, computer->label);
        g_ptr_array_add(notes, describe_computer(contest->computers, computer));
    }
    g_autofree char *subject = title_of(contest->work), *name = contest_figure(contest);
    g_autofree char *title = g_strconcat(subject, ": the winner on each machine", NULL);
    const Panels panels = {contest->work,
                           trace,
                           contest,
                           ticks->len,
                           true,
                           title,
                           "Each kernel's speed, as a share of the fastest there.",
                           ticks,
                           notes};
    return plot_panels(&panels, name, error);
}
