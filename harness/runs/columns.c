#include "runs/columns.h"

#define REQUIRED(field) COLUMN_OF(Row, field, true)
#define OPTIONAL(field) COLUMN_OF(Row, field, false)

// A column added from now on is optional, or stored runs would no longer open.
static const Column fixed[] = {
    REQUIRED(kernel),
    REQUIRED(format),
    REQUIRED(op),
    REQUIRED(variant),
    REQUIRED(isa),
    REQUIRED(size),
    REQUIRED(bytes),
    REQUIRED(weights),
    REQUIRED(threads),
    REQUIRED(ns_per_call),
    REQUIRED(gweights_per_s),
    REQUIRED(gb_per_s),
    REQUIRED(baseline),
    REQUIRED(speedup),
    REQUIRED(speedup_lo),
    REQUIRED(speedup_hi),
    OPTIONAL(cycles_per_weight),
    OPTIONAL(instructions_per_weight),
    OPTIONAL(estimated_cycles_per_weight),
    REQUIRED(family),
    REQUIRED(rank),
    REQUIRED(rounds),
    OPTIONAL(row_weights),
    OPTIONAL(ceiling),
    OPTIONAL(ceiling_gweights_per_s),
    OPTIONAL(ceiling_share),
    OPTIONAL(read_gweights_per_s),
    OPTIONAL(fill_gweights_per_s),
    OPTIONAL(memset_gweights_per_s),
    OPTIONAL(multiply_gweights_per_s),
    OPTIONAL(repack_ns_per_weight),
    OPTIONAL(loop),
    OPTIONAL(values),
    OPTIONAL(columns),
    OPTIONAL(caveat),
};

GArray *summary_columns(const json_t *facts) {
    GArray *columns = g_array_new(false, false, sizeof(Column));
    g_array_append_vals(columns, fixed, G_N_ELEMENTS(fixed));
    const json_t *events = json_object_get(facts, "events");
    for (size_t e = 0; e < json_array_size(events); e++) {
        g_autofree char *name =
            g_strconcat(json_string_value(json_array_get(events, e)), "_per_weight", NULL);
        const Column column = {g_intern_string(name),
                               offsetof(Row, events_per_weight) + e * sizeof(double), NUMBER_COLUMN,
                               false};
        g_array_append_val(columns, column);
    }
    return columns;
}

static void add_cell(Table *table, const char *row, const Column *column) {
    const void *field = row + column->offset;
    if (column->type == TEXT_COLUMN)
        table_text(table, *(const char *const *)field);
    else if (column->type == NUMBER_COLUMN)
        table_number(table, *(const double *)field);
    else if (*(const int64_t *)field)
        table_integer(table, *(const int64_t *)field);
    else
        table_text(table, NULL); // no count is 0 where it applies
}

Table *table_of_structs(GArray *rows, const Column *columns, size_t count) {
    Table *table = table_new("");
    for (size_t c = 0; c < count; c++)
        table_add_column(table, columns[c].name);
    for (size_t r = 0; r < rows->len; r++)
        for (size_t c = 0; c < count; c++)
            add_cell(table, rows->data + r * g_array_get_element_size(rows), &columns[c]);
    return table;
}
