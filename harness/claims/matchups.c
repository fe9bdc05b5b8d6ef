#include "claims/matchups.h"

#include "report/bars.h"
#include "report/text.h"

enum { MOST_COLUMNS_WITH_INTERVALS = 3 };

// The place of an interned name among those seen so far, which it joins if it is new.
static guint place_among(GPtrArray *names, const char *name) {
    guint place;
    while (!g_ptr_array_find(names, name, &place))
        g_ptr_array_add(names, (void *)(uintptr_t)name);
    return place;
}

static char mark_of(Estimate speedup) {
    return (const char[]){
        [FASTER] = '+', [SAME] = '=', [SLOWER] = '-', [UNCLEAR] = '?'}[outcome_of(speedup)];
}

static void add_cell(Table *table, const Finding *finding, const char *row, const char *column) {
    for (guint i = 0; i < finding->matchups->len; i++) {
        const Matchup *c = matchup_at(finding, i);
        if (c->row != row || c->column != column)
            continue;
        const char *value = as_speedup(c->speedup.value);
        g_autofree char *low = format_figure(c->speedup.low),
                        *high = format_figure(c->speedup.high);
        if (table->columns->len - 1 > MOST_COLUMNS_WITH_INTERVALS)
            table_printf(table, "%c %s", mark_of(c->speedup), value);
        else
            table_printf(table, "%c %s (%s-%s)", mark_of(c->speedup), value, low, high);
        return;
    }
    table_text(table, NULL);
}

Table *matchups_grid(const Finding *finding) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new(), columns = g_ptr_array_new();
    for (guint i = 0; i < finding->matchups->len; i++) {
        place_among(rows, matchup_at(finding, i)->row);
        place_among(columns, matchup_at(finding, i)->column);
    }
    Table *table = table_new("speedup");
    for (guint c = 0; c < columns->len; c++)
        table_add_column(table, columns->pdata[c]);
    for (guint r = 0; r < rows->len; r++) {
        table_text(table, rows->pdata[r]);
        for (guint c = 0; c < columns->len; c++)
            add_cell(table, finding, rows->pdata[r], columns->pdata[c]);
    }
    return table;
}

Table *matchups_in_full(const Finding *finding) {
    Table *table = table_new("case,kernel,over,>speedup,>interval,outcome");
    for (guint i = 0; i < finding->matchups->len; i++) {
        const Matchup *c = matchup_at(finding, i);
        table_printf(table, "%s, %s", c->row, c->column);
        table_text(table, c->subject->name);
        table_text(table, c->rival->name);
        table_text(table, as_speedup(c->speedup.value));
        table_printf(table, "%.2f-%.2f", c->speedup.low, c->speedup.high);
        table_printf(table, "%s%s", outcome_name(outcome_of(c->speedup)),
                     c->decides ? "" : " (context)");
    }
    return table;
}

bool plot_matchups(const Finding *finding, const char *machine, const char *name, GError **error) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new(), columns = g_ptr_array_new();
    Bars bars = bars_new();
    for (guint i = 0; i < finding->matchups->len; i++) {
        const Matchup *c = matchup_at(finding, i);
        g_autofree char *note =
            g_strdup_printf("%s %c", as_speedup(c->speedup.value), mark_of(c->speedup));
        bars_add(&bars, c->column,
                 &(Bar){(int)place_among(columns, c->column), place_among(rows, c->row), c->row,
                        note, c->speedup.value, c->speedup.low, c->speedup.high, c->subject->isa,
                        false});
    }
    const Captions captions = {finding->subject, machine,
                               "Times as fast, with a 95% interval. " OUTCOME_MARKS, NULL, 1};
    return bars_finish(&bars, &captions, name, error);
}
