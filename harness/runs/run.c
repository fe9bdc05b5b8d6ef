#include "runs/run.h"

void run_free(Run *run) {
    json_decref(run->facts);
    g_array_unref(run->rows);
    g_free(run);
}

typedef struct {
    const char *name;
    size_t offset;
    enum { TEXT, INTEGER, NUMBER } type;
} Column;

#define COLUMN(field)                                                                                        \
    {                                                                                                        \
#field, offsetof(Row, field), _Generic((Row){0}.field, const char *: TEXT, int64_t: INTEGER, double: NUMBER) \
    }

static const Column columns[] = {
    COLUMN(kernel),
    COLUMN(format),
    COLUMN(op),
    COLUMN(variant),
    COLUMN(isa),
    COLUMN(size),
    COLUMN(bytes),
    COLUMN(weights),
    COLUMN(threads),
    COLUMN(ns_per_call),
    COLUMN(gweights_per_s),
    COLUMN(gb_per_s),
    COLUMN(baseline),
    COLUMN(speedup),
    COLUMN(speedup_lo),
    COLUMN(speedup_hi),
    COLUMN(cycles_per_weight),
    COLUMN(instructions_per_weight),
    COLUMN(estimated_cycles_per_weight),
    COLUMN(family),
    COLUMN(rank),
    COLUMN(rounds),
    COLUMN(row_weights),
    COLUMN(ceiling),
    COLUMN(ceiling_gweights_per_s),
    COLUMN(ceiling_share),
    COLUMN(read_gweights_per_s),
    COLUMN(fill_gweights_per_s),
    COLUMN(memset_gweights_per_s),
    COLUMN(multiply_gweights_per_s),
    COLUMN(repack_ns_per_weight),
    COLUMN(caveat),
};

static void add_cell(Table *table, const Row *row, const Column *column) {
    const void *field = (const char *)row + column->offset;
    if (column->type == TEXT)
        table_text(table, *(const char *const *)field);
    else if (column->type == NUMBER)
        table_number(table, *(const double *)field);
    else if (*(const int64_t *)field)
        table_integer(table, *(const int64_t *)field);
    else
        table_text(table, NULL); // no count is 0 where it applies
}

Table *run_summary(const Run *run) {
    const json_t *events = json_object_get(run->facts, "events");
    Table *table = table_new("");
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        table_add_column(table, columns[c].name);
    for (size_t e = 0; e < json_array_size(events); e++) {
        g_autofree char *name =
            g_strconcat(json_string_value(json_array_get(events, e)), "_per_weight", NULL);
        table_add_column(table, name);
    }
    for (Rows rows = run_rows(run); rows.begin < rows.end; rows.begin++) {
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
            add_cell(table, rows.begin, &columns[c]);
        for (size_t e = 0; e < json_array_size(events); e++)
            table_number(table, rows.begin->events_per_weight[e]);
    }
    return table;
}

const char *run_fact(const Run *run, const char *section, const char *key) {
    return json_string_value(json_object_get(json_object_get(run->facts, section), key));
}

Rows run_rows(const Run *run) {
    const Row *first = (const Row *)run->rows->data;
    return (Rows){first, first ? first + run->rows->len : NULL};
}

static bool take(Rows *rest, Rows *taken, bool same_op, bool same_size) {
    const Row *first = rest->begin;
    while (rest->begin < rest->end && rest->begin->family == first->family &&
           (!same_op || rest->begin->op == first->op) &&
           (!same_size || rest->begin->size == first->size))
        rest->begin++;
    *taken = (Rows){first, rest->begin};
    return first != rest->begin;
}

bool take_family(Rows *rest, Rows *taken) {
    return take(rest, taken, false, false);
}

bool take_work(Rows *rest, Rows *taken) {
    return take(rest, taken, true, false);
}

bool take_group(Rows *rest, Rows *taken) {
    return take(rest, taken, true, true);
}

const Row *find_row(Rows rows, const char *kernel) {
    for (const Row *row = rows.begin; row < rows.end; row++)
        if (strcmp(row->kernel, kernel) == 0)
            return row;
    return NULL;
}

const char *caveat_in(Rows rows) {
    for (; rows.begin < rows.end; rows.begin++)
        if (rows.begin->caveat)
            return rows.begin->caveat;
    return NULL;
}

bool row_ties(Rows group, const Row *row) {
    return (row > group.begin && row[-1].rank == row->rank) ||
           (row + 1 < group.end && row[1].rank == row->rank);
}
