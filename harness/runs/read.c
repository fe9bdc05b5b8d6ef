#include "runs/read.h"

#include "platform/fail.h"
#include "runs/prediction.h"
#include "runs/read_csv.h"
#include "runs/read_facts.h"
#include "runs/read_samples.h"
#include "runs/stored_file.h"

#include <math.h>

enum { SUMMARY_LIMIT_MIB = 16 };

typedef struct {
    Row row; // first, since the columns' offsets are a Row's
    size_t line;
    pb_op op_order;
} StoredRow;

static void take_row(void *parsed, const Record *record, void *rows) {
    StoredRow stored = {*(Row *)parsed, record->line, row_op(parsed)};
    Row *row = &stored.row;
    // These become parts of file names.
    if (strchr(row->family, '/') || strchr(row->op, '/'))
        fail_at(record->path, record->line, "a family or an op cannot hold '/'");
    const char *time_as_written = "";
    for (size_t c = 0; c < record->count; c++) {
        const Column *column = &record->columns[c];
        const void *field = (const char *)row + column->offset;
        const bool is_given = column->required || (field == &row->columns && *record->cells[c]);
        if (is_given && column->type != TEXT_COLUMN &&
            (column->type == NUMBER_COLUMN ? *(const double *)field == 0
                                           : *(const int64_t *)field == 0))
            fail_at(record->path, record->line, "%s is 0", column->name);
        if (field == &row->ns_per_call)
            time_as_written = record->cells[c];
    }
    row->columns = MAX(row->columns, 1); // older runs have no such column
    const double time_by_rate = row_products(row) / row->gweights_per_s;
    if (fabs(log10(row->ns_per_call / time_by_rate)) > 2)
        fail_at(record->path, record->line,
                "ns_per_call, weights and gweights_per_s disagree: a spreadsheet may have taken "
                "decimal points for thousands separators");
    // Spreadsheets save 1.55451e+07 as they show it, 1.55E+07. The rate has the lost digits.
    if (g_pattern_match_simple("????E+??", time_as_written))
        row->ns_per_call = time_by_rate;
    g_array_append_val(rows, stored);
}

static int in_run_order(const void *a, const void *b) {
    const StoredRow *first = a, *second = b;
    const Row *left = &first->row, *right = &second->row;
    const int orders[] = {
        strcmp(left->family, right->family), ORDER(first->op_order, second->op_order),
        strcmp(left->op, right->op),         ORDER(left->bytes, right->bytes),
        strcmp(left->size, right->size),     ORDER(left->columns, right->columns),
        ORDER(left->rank, right->rank),      ORDER(right->speedup, left->speedup),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(left->kernel, right->kernel);
}

static void check_unique(const char *path, const GArray *stored) {
    g_autoptr(GHashTable) seen = g_hash_table_new(row_hash, row_equal);
    for (guint i = 0; i < stored->len; i++) {
        StoredRow *next = &g_array_index(stored, StoredRow, i);
        const StoredRow *earlier = g_hash_table_lookup(seen, next);
        if (earlier)
            fail_at(path, next->line, "%s at size %s is also on line %zu", next->row.kernel,
                    row_size_title(&next->row), earlier->line);
        g_hash_table_add(seen, next);
    }
}

static void check_baselines(const char *path, const Run *run, const GArray *stored) {
    Rows rest = run_rows(run), group;
    for (const StoredRow *first = (const StoredRow *)stored->data; take_group(&rest, &group);
         first += group.end - group.begin) {
        for (const Row *row = group.begin; row < group.end; row++)
            if (row->baseline != group.begin->baseline || row->bytes != group.begin->bytes)
                fail_at(path, first[row - group.begin].line,
                        "its baseline or bytes differ from line %zu, which is in the same group",
                        first->line);
        if (!find_row(group, group.begin->baseline))
            fail_at(path, first->line,
                    "the baseline %s has no row at size %s: the file is truncated, or was edited",
                    group.begin->baseline, row_size_title(group.begin));
    }
}

Run *run_read(const char *folder) {
    json_t *facts = read_facts(folder);
    g_autofree char *path = g_build_filename(folder, "summary.csv", NULL);
    g_autofree char *claims = g_build_filename(folder, "claims.csv", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && g_file_test(claims, G_FILE_TEST_EXISTS))
        fail("'%s' has no summary.csv: its claims timed no kernel", folder);
    g_autoptr(GArray) columns = summary_columns(facts);
    g_autoptr(GArray) stored = g_array_new(false, false, sizeof(StoredRow));
    const CsvFile summary = {"summary.csv", SUMMARY_LIMIT_MIB, (const Column *)columns->data,
                             columns->len,  sizeof(Row),       take_row};
    const size_t last_line = read_csv(folder, &summary, facts, stored);
    check_unique(path, stored);
    g_array_sort(stored, in_run_order);
    Run *run = g_new(Run, 1);
    *run = (Run){facts, g_array_sized_new(false, false, sizeof(Row), stored->len),
                 prediction_read(folder, facts)};
    for (guint i = 0; i < stored->len; i++)
        g_array_append_val(run->rows, g_array_index(stored, StoredRow, i).row);
    check_baselines(path, run, stored);
    if (!json_object_get(facts, "rows"))
        check_against_last_samples(folder, run, last_line);
    return run;
}
