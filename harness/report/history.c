#include "report/history.h"

#include "runs/drift.h"

#include <math.h>

typedef struct {
    const Stored *last; // that timed it
    Fate start;         // in that run
    Fate end;
} Life;

static const Stored *run_at(const History *history, guint index) {
    return history->computer->runs->pdata[index];
}

static void add_event(History *history, const Stored *run, const char *kernel, Fate fate) {
    const Event event = {history->computer, run, kernel, NULL, NAN, NAN, NAN, fate};
    g_array_append_val(history->events, event);
}

static Life *life_of(History *history, const char *kernel) {
    Life *life = g_hash_table_lookup(history->lives, kernel);
    if (!life) {
        life = g_new(Life, 1);
        *life = (Life){.end = SAME};
        g_hash_table_insert(history->lives, (void *)(uintptr_t)kernel, life);
    }
    return life;
}

static void note_wrong(History *history, const Stored *stored) {
    const json_t *wrong = json_object_get(stored->run->facts, "wrong_kernels");
    for (size_t i = 0; i < json_array_size(wrong); i++) {
        const char *kernel = g_intern_string(json_string_value(json_array_get(wrong, i)));
        Life *life = life_of(history, kernel);
        if (life->end != NOW_WRONG)
            add_event(history, stored, kernel, NOW_WRONG);
        life->end = NOW_WRONG;
    }
}

static void note_vanished(History *history, const Stored *stored) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, history->lives);
    for (void *kernel, *value; g_hash_table_iter_next(&each, &kernel, &value);) {
        Life *life = value;
        if (life->end == SAME && life->last != stored && repeats(stored, life->last) &&
            !is_spared(life->last->run, stored->run, kernel))
            add_event(history, stored, kernel, life->end = VANISHED);
    }
}

static bool is_rerun(const History *history, guint index) {
    for (guint earlier = index; earlier-- > 0;)
        if (repeats(run_at(history, earlier), run_at(history, index)))
            return true;
    return false;
}

// Returns whether the kernel is new or back, as a fate.
static Fate note_timed(History *history, const Stored *stored, const char *kernel, bool rerun) {
    Life *life = life_of(history, kernel);
    if (life->last == stored)
        return life->start;
    const Fate fate = life->end == NOW_WRONG                            ? WAS_WRONG
                      : life->end == VANISHED || (!life->last && rerun) ? ADDED
                                                                        : SAME;
    if (fate != SAME)
        add_event(history, stored, kernel, fate);
    *life = (Life){stored, fate, SAME};
    return fate;
}

static void drop_series(void *series) {
    g_array_unref(series);
}

static void drop_table(void *table) {
    g_hash_table_unref(table);
}

static GArray *series_of(History *history, const Setting *setting, const char *kernel) {
    GHashTable *kernels = g_hash_table_lookup(history->series, setting);
    if (!kernels)
        g_hash_table_insert(history->series, (void *)(uintptr_t)setting,
                            kernels = g_hash_table_new_full(NULL, NULL, NULL, drop_series));
    GArray *series = g_hash_table_lookup(kernels, kernel);
    if (!series)
        g_hash_table_insert(kernels, (void *)(uintptr_t)kernel,
                            series = g_array_new(false, false, sizeof(Point)));
    return series;
}

static Point *last_point(const GArray *series) {
    return &g_array_index(series, Point, series->len - 1);
}

// Marks the rows that `elder` was the last to time. `timed` leads from a row to its series.
static void judge(History *history, const Archive *archive, guint elder, guint index,
                  GHashTable *timed) {
    const Stored *stored = run_at(history, index);
    g_autoptr(Comparison) comparison =
        compare_runs(run_at(history, elder)->run, stored->run, history->threshold);
    for (guint i = 0; i < comparison->changes->len; i++) {
        const Change *change = &g_array_index(comparison->changes, Change, i);
        if (change->fate != SLOWER && change->fate != FASTER)
            continue;
        Point *point = last_point(g_hash_table_lookup(timed, change->row));
        if (point[-1].run != elder)
            continue;
        point->fate = change->fate;
        const Event event = {history->computer,
                             stored,
                             change->kernel,
                             setting_of(archive, point->row),
                             point[-1].row->gweights_per_s,
                             point->row->gweights_per_s,
                             change->change,
                             change->fate};
        g_array_append_val(history->events, event);
    }
    if (!isnan(comparison->common_change))
        history->common_change = comparison->common_change;
    history->is_doubtful |= comparison->doubt != NULL;
}

static int ascending(const void *a, const void *b) {
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

// A run of a few kernels may lie between two full ones, so each row has its own run before.
static void add_run(History *history, const Archive *archive, guint index) {
    const Stored *stored = run_at(history, index);
    const bool rerun = is_rerun(history, index);
    g_autoptr(GHashTable) timed = g_hash_table_new(row_hash, row_equal);
    g_autoptr(GSList) elders = NULL;
    for (Rows rest = run_rows(stored->run), group; take_group(&rest, &group);) {
        const Setting *setting = setting_of(archive, group.begin);
        for (const Row *row = group.begin; row < group.end; row++) {
            GArray *series = series_of(history, setting, row->kernel);
            void *elder = series->len ? GUINT_TO_POINTER(last_point(series)->run) : NULL;
            if (series->len && !g_slist_find(elders, elder))
                elders = g_slist_insert_sorted(elders, elder, ascending);
            const Point point = {index, note_timed(history, stored, row->kernel, rerun), row};
            g_array_append_val(series, point);
            g_hash_table_insert(timed, (void *)(uintptr_t)row, series);
        }
    }
    note_wrong(history, stored);
    note_vanished(history, stored);
    history->common_change = NAN;
    history->is_doubtful = false;
    for (const GSList *elder = elders; elder; elder = elder->next)
        judge(history, archive, GPOINTER_TO_UINT(elder->data), index, timed);
    history->doubts += history->is_doubtful;
}

History *history_new(const Archive *archive, const Computer *computer, double threshold) {
    History *history = g_new(History, 1);
    *history = (History){.computer = computer,
                         .threshold = threshold,
                         .series = g_hash_table_new_full(NULL, NULL, NULL, drop_table),
                         .lives = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .events = g_array_new(false, false, sizeof(Event))};
    for (guint index = 0; index < computer->runs->len; index++)
        add_run(history, archive, index);
    return history;
}

void history_free(History *history) {
    g_hash_table_unref(history->series);
    g_hash_table_unref(history->lives);
    g_array_unref(history->events);
    g_free(history);
}

const GArray *history_series(const History *history, const Setting *setting, const char *kernel) {
    GHashTable *kernels = g_hash_table_lookup(history->series, setting);
    return kernels ? g_hash_table_lookup(kernels, kernel) : NULL;
}

guint history_living(const History *history) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, history->lives);
    guint living = 0;
    for (void *life; g_hash_table_iter_next(&each, NULL, &life);)
        living += ((const Life *)life)->end == SAME;
    return living;
}

Fate history_end(const History *history, const char *kernel) {
    return ((const Life *)g_hash_table_lookup(history->lives, kernel))->end;
}
