#include "report/history_text.h"

#include "report/figures.h"
#include "report/history_plots.h"
#include "report/labels.h"
#include "report/text.h"

#include <math.h>

enum { MOST_EVENTS = 40 };

static int newest_and_worst_first(const void *a, const void *b) {
    const Event *left = a, *right = b;
    const int orders[] = {ORDER(right->run->time, left->run->time),
                          strcmp(left->computer->label, right->computer->label),
                          ORDER(right->run->place, left->run->place),
                          ORDER(left->fate, right->fate),
                          ORDER(fabs(right->change), fabs(left->change))};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(left->kernel, right->kernel);
}

GArray *merge_events(const GPtrArray *histories) {
    GArray *events = g_array_new(false, false, sizeof(Event));
    for (guint i = 0; i < histories->len; i++) {
        const GArray *own = ((const History *)histories->pdata[i])->events;
        g_array_append_vals(events, own->data, own->len);
    }
    g_array_sort(events, newest_and_worst_first);
    return events;
}

Table *events_table(const GArray *events) {
    Table *table = table_new(ORIGIN_COLUMNS ",kernel," SETTING_COLUMNS ",verdict,change,"
                                            "gweights_per_s_before,gweights_per_s_after");
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        add_origin(table, event->computer, event->run);
        table_text(table, event->kernel);
        add_setting(table, event->setting);
        table_text(table, fate_name(event->fate));
        table_number(table, event->change);
        table_number(table, event->before);
        table_number(table, event->after);
    }
    return table;
}

static const Event *events_end(const History *history) {
    return history->events->len ? &g_array_index(history->events, Event, history->events->len)
                                : NULL;
}

// Where those of the latest run begin.
static const Event *latest_events(const History *history) {
    const Event *event = events_end(history);
    for (guint left = history->events->len; left && event[-1].run == latest_run(history->computer);
         left--)
        event--;
    return event;
}

static void describe_worst(const History *history, GString *text) {
    const Event *worst = NULL;
    for (const Event *event = latest_events(history); event < events_end(history); event++)
        worst = !worst || newest_and_worst_first(event, worst) < 0 ? event : worst;
    if (worst && worst->setting)
        g_string_append_printf(text, " %s takes %.0f%% %s time in %s.", worst->kernel,
                               100 * fabs(worst->change), worst->change > 0 ? "more" : "less",
                               worst->setting->label);
    else if (worst && worst->fate < SAME)
        g_string_append_printf(text, " %s is %s.", worst->kernel,
                               worst->fate == VANISHED ? "no longer timed" : "wrong");
}

// "1 kernel slower, 2 new", or "" if the latest run brought no change.
static char *tally_latest(const History *history) {
    GString *tally = g_string_new(NULL);
    for (Fate fate = 0; fate < FATE_COUNT; fate++) {
        g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
        for (const Event *event = latest_events(history); event < events_end(history); event++)
            if (event->fate == fate)
                g_hash_table_add(kernels, (void *)(uintptr_t)event->kernel);
        const guint count = g_hash_table_size(kernels);
        if (count)
            g_string_append_printf(tally, "%s%u %s%s", tally->len ? ", " : "", count,
                                   tally->len   ? ""
                                   : count == 1 ? "kernel "
                                                : "kernels ",
                                   fate == WAS_WRONG ? "right again" : fate_name(fate));
    }
    return g_string_free(tally, false);
}

static guint count_eventful_runs(const GArray *events) {
    guint count = 0;
    for (guint i = 0; i < events->len; i++)
        count += i == 0 ||
                 g_array_index(events, Event, i).run != g_array_index(events, Event, i - 1).run;
    return count;
}

void print_history_answer(const History *history, bool among_others, Style style, FILE *out) {
    const Computer *computer = history->computer;
    g_autofree char *tally = tally_latest(history);
    const char *nothing = history->is_doubtful            ? "no change could be told from noise"
                          : isnan(history->common_change) ? "no earlier run timed the same"
                                                          : "no kernel changed";
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "The latest run%s%s (%s): %s.", among_others ? " on " : "",
                    among_others ? computer->label : "", latest_run(computer)->origin,
                    *tally ? tally : nothing);
    describe_worst(history, text);
    if (!isnan(history->common_change))
        g_string_append_printf(text, " The median kernel's time moved by %+.1f%%.",
                               100 * history->common_change);
    const guint timed = g_hash_table_size(latest_run(computer)->kernels);
    if (timed < history_living(history))
        g_string_append_printf(text, " It timed only %u of the %u kernels.", timed,
                               history_living(history));
    g_string_append_printf(text, " Of all %u runs, %u brought a change.", computer->runs->len,
                           count_eventful_runs(history->events));
    print_answer(text->str, style, out);
    if (history->doubts)
        print_sentence(style, out,
                       "%u of the runs could hide a change: too noisy, or too few kernels in "
                       "common with the run before.",
                       history->doubts);
}

// How many of `events` say the same of the kernel as `event` does, at any size.
static guint count_alike(const Event *event, const Event *events, const Event *end) {
    guint count = 0;
    for (; events < end; events++)
        count += events->run == event->run && events->kernel == event->kernel &&
                 events->fate == event->fate;
    return count;
}

static void add_event(Table *table, const Event *event, guint other_sizes) {
    g_autofree char *others = other_sizes ? g_strdup_printf(" +%u", other_sizes) : g_strdup("");
    table_text(table, event->kernel);
    table_text(table, fate_name(event->fate));
    add_measured(table, "%+.0f%%", 100 * event->change);
    table_printf(table, "%s%s", event->setting ? event->setting->label : "", others);
    add_figure(table, event->before, "");
    add_figure(table, event->after, "");
}

// The terminal has no room for a column of runs, so there each run has a table under its name.
void print_events(const GArray *events, bool among_others, Style style, FILE *out) {
    if (!events->len)
        return;
    print_heading("Changes, newest first", style, out);
    g_autoptr(Table) table = table_new("kernel,verdict,>time,size,>before,>after");
    if (style != AS_TEXT)
        table_add_column(table, "run");
    const Event *first = &g_array_index(events, Event, 0), *end = first + events->len;
    const Event *event = first;
    for (guint shown = 0; event < end && shown < MOST_EVENTS; event++) {
        g_autofree char *run = g_strconcat(event->run->origin, among_others ? " on " : NULL,
                                           event->computer->label, NULL);
        if (!count_alike(event, first, event)) {
            add_event(table, event, count_alike(event, event + 1, end));
            if (style != AS_TEXT)
                table_text(table, run);
            shown++;
        }
        if (style == AS_TEXT &&
            (shown == MOST_EVENTS || event + 1 == end || event[1].run != event->run)) {
            print_heading(run, style, out);
            print_table(table, style, out);
            g_ptr_array_set_size(table->cells, 0);
        }
    }
    if (style == AS_TEXT)
        fputc('\n', out);
    else
        print_table(table, style, out);
    bool has_batch = false;
    for (const Event *shown = first; shown < event; shown++)
        has_batch |= shown->setting && row_is_batch(shown->setting->sample);
    print_sentence(style, out,
                   "%sA kernel is shown at the size where it changed most; +3 means three more "
                   "sizes. Time leaves out the median change of all kernels, which is put down to "
                   "the machine. Before and after are billions of weights a second.%s",
                   event < end ? "changes.csv has the rest. " : "",
                   has_batch ? " " BATCH_RATES : "");
}

// Returns whether it ever changed.
static bool add_series(Table *table, const History *history, const GArray *series) {
    const Point *first = &g_array_index(series, Point, 0), *latest = first + series->len - 1;
    const Point *changed = NULL;
    double lowest = INFINITY, highest = 0;
    for (const Point *point = first; point <= latest; point++) {
        lowest = fmin(lowest, point->row->gweights_per_s);
        highest = fmax(highest, point->row->gweights_per_s);

        changed = point->fate != SAME ? point : changed;
    }
    const double rates[] = {first->row->gweights_per_s, latest->row->gweights_per_s, lowest,
                            highest};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        add_figure(table, rates[i], "");
    table_integer(table, series->len);
    const Fate end = history_end(history, latest->row->kernel);
    if (end != SAME)
        changed = latest;
    table_text(table, changed ? fate_name(end != SAME ? end : changed->fate) : NULL);
    const Stored *when = changed ? history->computer->runs->pdata[changed->run] : NULL;
    table_printf(table, "%s%s", end != SAME ? "after " : "", when ? when->origin : "");
    return changed != NULL;
}

static bool changed_last_time(const History *history, const Work *work) {
    bool changed = false;
    for (const Event *event = latest_events(history); event < events_end(history); event++)
        changed |= g_hash_table_contains(work->names, event->kernel) != 0;
    return changed;
}

void print_history_of_work(const History *history, const Work *work, bool unfolded, Style style,
                           FILE *out) {
    g_autoptr(Table) table =
        table_new("kernel,size,>first Gw/s,>latest,>lowest,>highest,>runs,last change,in run");
    bool changed = false;
    for (guint k = 0; k < work->kernels->len; k++) {
        const Row *kernel = work->kernels->pdata[k];
        g_autofree char *name = name_in_work(work, kernel);
        for (guint s = 0; s < work->settings->len; s++) {
            const Setting *setting = work->settings->pdata[s];
            const GArray *series = history_series(history, setting, kernel->kernel);
            if (!series)
                continue;
            table_text(table, name);
            table_text(table, setting->label);
            changed |= add_series(table, history, series);
        }
    }
    if (!table->cells->len)
        return;
    g_autofree char *title = title_of(work), *figure = history_figure(history, work);
    const bool is_news = changed_last_time(history, work);
    print_fold(title,
               is_news   ? "changed in the latest run"
               : changed ? "changed earlier"
                         : "no change",
               unfolded || is_news, style, out);
    print_figure(figure, "Each kernel, run by run", style, out);
    print_table(table, style, out);
    if (takes_batches(work))
        print_paragraph(BATCH_RATES, style, out);
    print_fold_end(style, out);
}
