#include "report/plots.h"

#include "measure/size.h"
#include "report/bars.h"
#include "report/batch_plots.h"
#include "report/figures.h"
#include "report/formats_plot.h"
#include "report/text.h"

#include <math.h>

static char *title_of_size(const Row *row) {
    g_autofree char *bytes = format_bytes(row->bytes);
    g_autofree char *size =
        g_ascii_isalpha(*row->size) ? g_ascii_strup(row->size, -1) : g_strdup(row->size);
    return row_is_batch(row) ? g_strdup(batch_title(size, row->columns))
                             : g_strdup_printf("%s (%s)", size, bytes);
}

static char *title_of_work(const Row *row, const char *subject) {
    g_autofree char *threads = g_strdup_printf(", %" G_GINT64_FORMAT " threads", row->threads);
    return g_strdup_printf("%s %s%s: %s", row->family, row->op, row->threads > 1 ? threads : "",
                           subject);
}

enum { MOST_BATCH_PANELS = 4 };

#define RANKING_KEY                                                                                \
    "Whiskers: 95% interval within this run. In brackets: share of the ceiling, a bare loop on "   \
    "the same buffers."

static guint count_groups(Rows rest) {
    guint count = 0;
    for (Rows group; take_group(&rest, &group);)
        count++;
    return count;
}

static void add_rate(Bars *bars, const char *panel_title, Bar bar, const Row *row) {
    const double per_speedup = row->gweights_per_s / row->speedup;
    bar.value = row->gweights_per_s;
    bar.low = per_speedup * row->speedup_lo;
    bar.high = per_speedup * row->speedup_hi;
    bar.isa = row->isa;
    bars_add(bars, panel_title, &bar);
}

// In the order of the first size that timed the most of them: a small size may hold no tile.
static GPtrArray *kernels_by_rank(Rows work) {
    Rows fullest = {0};
    for (Rows rest = work, group; take_group(&rest, &group);)
        if (!fullest.begin || group.end - group.begin > fullest.end - fullest.begin)
            fullest = group;
    GPtrArray *kernels = distinct_kernels(fullest);
    for (const Row *row = work.begin; row < work.end; row++)
        if (!find_row(fullest, row->kernel) && find_row(work, row->kernel) == row)
            g_ptr_array_add(kernels, (void *)(uintptr_t)row);
    return kernels;
}

static void add_ranked(Bars *bars, const char *panel_title, Bar bar, const Row *row, bool as_rate) {
    g_autofree char *figure = format_figure(as_rate ? row->gweights_per_s : row->speedup);
    g_autofree char *share = g_strdup_printf(" (%.0f%%)", 100 * row->ceiling_share);
    g_autofree char *note =
        g_strconcat(figure, as_rate ? "" : "x", row->ceiling ? share : NULL, NULL);
    bar.note = note;
    if (as_rate)
        add_rate(bars, panel_title, bar, row);
    else
        bars_add(bars, panel_title,
                 &(Bar){bar.panel, bar.line, bar.label, note, row->speedup, row->speedup_lo,
                        row->speedup_hi, row->isa, false});
}

// Batches may have different baselines, and a speedup over scalar code says little, so those bars
// are rates. If there are many batches, a few of the largest size stand for them all.
static bool plot_ranking(Rows work, const char *machine, GError **error) {
    const bool is_batch = row_is_batch(work.begin);
    const Row *baseline = find_row(work, work.begin->baseline);
    const bool as_rates = is_batch || row_is_scalar(baseline);
    const Rows shown = is_batch && count_groups(work) > MOST_BATCH_PANELS ? last_size(work) : work;
    const guint count = count_groups(shown);
    const guint panels = is_batch ? MIN(count, MOST_BATCH_PANELS) : count;
    g_autoptr(GPtrArray) kernels = kernels_by_rank(shown);
    Bars bars = bars_new();
    Rows rest = shown, group;
    for (guint index = 0, panel = 0; take_group(&rest, &group); index++) {
        if (index * (panels - 1) < panel * (count - 1))
            continue;
        g_autofree char *panel_title = title_of_size(group.begin);
        for (guint line = 0; line < kernels->len; line++) {
            const Row *row = find_row(group, ((const Row *)kernels->pdata[line])->kernel);
            g_autofree char *label = row ? short_name(work, row) : NULL;
            if (row)
                add_ranked(&bars, panel_title,
                           (Bar){.panel = (int)panel, .line = line, .label = label}, row, as_rates);
        }
        panel++;
    }
    g_autofree char *rival = short_name(work, baseline);
    g_autofree char *speedup = g_strconcat("speedup over ", rival, NULL);
    g_autofree char *title = title_of_work(work.begin, as_rates ? unit_of(work.begin) : speedup);
    g_autofree char *name = figure_name("ranking", work.begin->family, work.begin->op);
    g_autofree char *caveats = caveats_in(shown);
    return bars_finish(&bars, &(Captions){title, machine, RANKING_KEY, caveats, 0}, name, error);
}

static void add_point(Plot *plot, guint series, const Row *row, double rate, unsigned colour,
                      int marker, const char *label) {
    plot_cell(plot, "%u", series);
    plot_cell(plot, "%" G_GINT64_FORMAT, row->bytes);
    plot_cell(plot, "%g", rate);
    plot_cell(plot, "%u", colour);
    plot_cell(plot, "%d", marker);
    plot_cell(plot, "%s", label);
    plot_end_line(plot);
}

// The working set matters most to the narrowest batch, so that one is drawn.
static GArray *narrowest_rows(Rows work) {
    int64_t fewest = work.begin->columns;
    for (const Row *row = work.begin; row < work.end; row++)
        fewest = MIN(fewest, row->columns);
    GArray *rows = g_array_new(false, false, sizeof(Row));
    for (const Row *row = work.begin; row < work.end; row++)
        if (row->columns == fewest)
            g_array_append_vals(rows, row, 1);
    return rows;
}

static bool plot_sizes(const Run *run, Rows all, const char *machine, GError **error) {
    g_autoptr(GArray) rows = narrowest_rows(all);
    const Rows work = run_rows(&(Run){.rows = rows});
    if (work.begin->bytes == work.end[-1].bytes)
        return true;
    g_autoptr(GPtrArray) kernels = kernels_by_rank(work);
    Plot plot = plot_new();
    Rows group;
    guint series = 0;
    for (Rows rest = work; work.begin->ceiling && take_group(&rest, &group); series = 1)
        add_point(&plot, 0, group.begin, group.begin->ceiling_gweights_per_s, 0x999999, 0,
                  "ceiling");
    int label_length = (int)strlen("ceiling");
    for (guint k = 0; k < kernels->len; k++, series++) {
        const Row *kernel = kernels->pdata[k];
        const int marker = marker_of(kernels, k);
        g_autofree char *label = short_name(work, kernel);
        label_length = MAX(label_length, (int)strlen(label));
        for (const Row *row = work.begin; row < work.end; row++)
            if (row->kernel == kernel->kernel)
                add_point(&plot, series, row, row->gweights_per_s, colour_of_isa(row->isa), marker,
                          label);
    }
    const char *subject = "throughput by working set";
    g_autofree char *title = title_of_work(
        work.begin, row_is_batch(work.begin) ? batch_title(subject, work.begin->columns) : subject);
    plot_argument(&plot, "%s", title);
    plot_argument(&plot, "%s", machine);
    g_autofree char *caveats = caveats_in(work);
    plot_argument(&plot, "%s", caveats ? caveats : " ");
    plot_argument(&plot, "%d", label_length);
    const json_t *caches =
        json_object_get(run->facts, strcmp(work.begin->isa, "cuda") == 0 ? "gpu" : "caches");
    const char *const levels[] = {"l1", "l2", "l3"};
    for (int i = 0; i < 3; i++)
        plot_argument(&plot, "%" JSON_INTEGER_FORMAT,
                      json_integer_value(json_object_get(caches, levels[i])));
    plot_argument(&plot, "%s", unit_of(work.begin));
    g_autofree char *name = figure_name("sizes", work.begin->family, work.begin->op);
    return plot_finish(&plot, LINES_SCRIPT, name, error);
}

// The first kernel, by name, of one format and ISA: for a format with one technique, that
// technique.
static const Row *contender(Rows group, const char *format, const char *isa) {
    const Row *first = NULL;
    for (const Row *row = group.begin; row < group.end; row++)
        if (row->format == format && row->isa == isa &&
            (!first || strcmp(row->kernel, first->kernel) < 0))
            first = row;
    return first;
}

static void add_contender(Bars *bars, int panel, double line, const Row *row, const Row *rival) {
    g_autofree char *size = title_of_size(row);
    g_autofree char *panel_title = g_strconcat(row->op, ", ", size, NULL);
    g_autofree char *label = g_strconcat(row->format, " ", row->variant, NULL);
    g_autofree char *rate = format_figure(row->gweights_per_s);
    g_autofree char *note =
        !rival ? g_strdup(rate)
        : row->rank == rival->rank
            ? g_strdup_printf("%s (tie)", rate)
            : g_strdup_printf("%s (%+.0f%%)", rate, 100 * (row->speedup / rival->speedup - 1));
    add_rate(
        bars, panel_title,
        (Bar){.panel = panel, .line = line, .label = label, .note = note, .hollow = rival != NULL},
        row);
}

// The family's two formats in order of name, if it has just two.
static bool find_two_formats(Rows family, const char *formats[2]) {
    formats[0] = formats[1] = family.begin->format;
    for (const Row *row = family.begin; row < family.end; row++) {
        if (row->format == formats[0] || row->format == formats[1])
            continue;
        if (formats[0] != formats[1])
            return false;
        formats[strcmp(row->format, formats[0]) > 0] = row->format;
    }
    return formats[0] != formats[1];
}

// Two spellings of the same values, such as bias and cast, for each op and ISA at the smallest
// size and batch.
static bool plot_versus(Rows family, const char *machine, GError **error) {
    const char *formats[2];
    if (!find_two_formats(family, formats))
        return true;
    g_autoptr(GPtrArray) isas = g_ptr_array_new();
    Bars bars = bars_new();
    int panel = 0;
    bool has_batch = false;
    Rows rest = family, work, group;
    while (take_work(&rest, &work) && take_group(&work, &group)) {
        bool any = false;
        for (const Row *row = group.begin; row < group.end; row++) {
            const Row *second = contender(group, formats[1], row->isa);
            if (row != contender(group, formats[0], row->isa) || !second)
                continue;
            guint place;
            while (!g_ptr_array_find(isas, row->isa, &place))
                g_ptr_array_add(isas, (void *)(uintptr_t)row->isa);
            add_contender(&bars, panel, 2.5 * place, row, NULL);
            add_contender(&bars, panel, 2.5 * place + 1, second, row);
            any = true;
        }
        panel += any;
        has_batch |= any && group.begin->columns > 1;
    }
    g_autofree char *title =
        g_strdup_printf("%s against %s, for each instruction set", formats[0], formats[1]);
    g_autofree char *name = figure_name("versus", family.begin->family, NULL);
    g_autofree char *key =
        g_strconcat("Billions of weights a second. Whiskers: 95% interval within this run.",
                    has_batch ? " " BATCH_RATES : NULL, NULL);
    return bars_finish(&bars, &(Captions){title, machine, key, NULL, 0}, name, error);
}

bool add_plots(const Run *run, GError **error) {
    g_autofree char *machine = describe_machine(run);
    Rows rest = run_rows(run), taken;
    while (take_work(&rest, &taken))
        if (!plot_ranking(taken, machine, error) || !plot_sizes(run, taken, machine, error))
            return false;
    for (rest = run_rows(run); take_family(&rest, &taken);)
        if (!plot_versus(taken, machine, error))
            return false;
    return add_formats_plot(run, error) && add_batch_plots(run, error);
}
