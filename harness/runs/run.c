#include "runs/run.h"

#include "measure/size.h"
#include "ops/op.h"
#include "runs/columns.h"
#include "sources/ggml.h"

void run_free(Run *run) {
    json_decref(run->facts);
    g_array_unref(run->rows);
    g_clear_pointer(&run->prediction, g_array_unref);
    g_free(run);
}

Table *run_summary(const Run *run) {
    g_autoptr(GArray) columns = summary_columns(run->facts);
    return table_of_structs(run->rows, (const Column *)(void *)columns->data, columns->len);
}

const char *run_fact(const Run *run, const char *section, const char *key) {
    return json_string_value(json_object_get(json_object_get(run->facts, section), key));
}

Rows run_rows(const Run *run) {
    const Row *first = (const Row *)run->rows->data;
    return (Rows){first, first ? first + run->rows->len : NULL};
}

GHashTable *run_kernels(const Run *run) {
    GHashTable *kernels = g_hash_table_new(NULL, NULL);
    for (Rows rows = run_rows(run); rows.begin < rows.end; rows.begin++)
        g_hash_table_add(kernels, (void *)(uintptr_t)rows.begin->kernel);
    return kernels;
}

typedef enum { FAMILY, OP, SIZE, COLUMNS } Depth;

static bool take(Rows *rest, Rows *taken, Depth shared) {
    const Row *first = rest->begin;
    while (rest->begin < rest->end && rest->begin->family == first->family &&
           (shared < OP || rest->begin->op == first->op) &&
           (shared < SIZE || rest->begin->size == first->size) &&
           (shared < COLUMNS || rest->begin->columns == first->columns))
        rest->begin++;
    *taken = (Rows){first, rest->begin};
    return first != rest->begin;
}

bool take_family(Rows *rest, Rows *taken) {
    return take(rest, taken, FAMILY);
}

bool take_work(Rows *rest, Rows *taken) {
    return take(rest, taken, OP);
}

bool take_size(Rows *rest, Rows *taken) {
    return take(rest, taken, SIZE);
}

bool take_group(Rows *rest, Rows *taken) {
    return take(rest, taken, COLUMNS);
}

Rows last_size(Rows work) {
    Rows last = work;
    while (work.begin < work.end)
        take_size(&work, &last);
    return last;
}

const Row *find_row(Rows rows, const char *kernel) {
    for (const Row *row = rows.begin; row < rows.end; row++)
        if (strcmp(row->kernel, kernel) == 0)
            return row;
    return NULL;
}

char *caveats_in(Rows rows) {
    g_autoptr(GString) all = g_string_new(NULL);
    for (const char *last = NULL; rows.begin < rows.end; last = rows.begin++->caveat) {
        if (!rows.begin->caveat || rows.begin->caveat == last)
            continue;
        g_auto(GStrv) sentences =
            g_regex_split_simple("(?<=\\.) ", rows.begin->caveat, G_REGEX_RAW, 0);
        for (char **sentence = sentences; *sentence; sentence++)
            if (!strstr(all->str, *sentence))
                g_string_append_printf(all, "%s%s", all->len ? " " : "", *sentence);
    }
    return all->len ? g_strdup(all->str) : NULL;
}

bool row_is_scalar(const Row *row) {
    return strcmp(row->isa, "scalar") == 0 || g_strcmp0(row->loop, SCALAR_LOOP) == 0;
}

bool row_ties(Rows group, const Row *row) {
    return (row > group.begin && row[-1].rank == row->rank) ||
           (row + 1 < group.end && row[1].rank == row->rank);
}

bool row_is_ggml(const Row *row) {
    return strcmp(row->isa, GGML_VARIANT) == 0;
}

pb_op row_op(const Row *row) {
    pb_op op = 0;
    while (op < PB_OP_COUNT && strcmp(pb_op_name(op), row->op) != 0)
        op++;
    return op;
}

bool row_is_batch(const Row *row) {
    const pb_op op = row_op(row);
    return row->columns > 1 || (op < PB_OP_COUNT && op_takes_batch(op));
}

double row_products(const Row *row) {
    return (double)row->weights * (double)row->columns;
}

const char *row_size_title(const Row *row) {
    return row_is_batch(row) ? batch_title(row->size, row->columns) : row->size;
}

guint row_hash(const void *pointer) {
    const Row *row = pointer;
    return 31 * (31 * g_direct_hash(row->kernel) + g_direct_hash(row->size)) + (guint)row->columns;
}

gboolean row_equal(const void *a, const void *b) {
    const Row *left = a, *right = b;
    return left->kernel == right->kernel && left->size == right->size &&
           left->columns == right->columns;
}
