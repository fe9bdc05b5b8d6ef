#include "runs/read_samples.h"

#include "measure/size.h"
#include "runs/read_csv.h"
#include "runs/stored_file.h"

enum { SAMPLES_LIMIT_MIB = 1024, TAIL_BYTES = 8192 };

static const Column columns[] = {
    COLUMN_OF(StoredSample, kernel, true),   COLUMN_OF(StoredSample, size, true),
    COLUMN_OF(StoredSample, process, true),  COLUMN_OF(StoredSample, round, true),
    COLUMN_OF(StoredSample, weights, true),  COLUMN_OF(StoredSample, ns, true),
    COLUMN_OF(StoredSample, columns, false),
};

typedef struct {
    GHashTable *rows;
    GArray *samples;
} Gathered;

static GHashTable *index_rows(const Run *run) {
    GHashTable *index = g_hash_table_new(row_hash, row_equal);
    for (guint i = 0; i < run->rows->len; i++)
        g_hash_table_add(index, &g_array_index(run->rows, Row, i));
    return index;
}

static bool is_bare_loop(const char *kernel) {
    return strstr(kernel, "/(") != NULL;
}

// A sample names no op, so one column goes unsaid.
static const char *title_of_key(const Row *key) {
    return key->columns > 1 ? batch_title(key->size, key->columns) : key->size;
}

static void take_sample(void *parsed, const Record *record, void *context) {
    const Gathered *gathered = context;
    StoredSample *sample = parsed;
    sample->line = record->line;
    const Row key = {
        .kernel = sample->kernel, .size = sample->size, .columns = MAX(sample->columns, 1)};
    sample->row = g_hash_table_lookup(gathered->rows, &key);
    if (!sample->row && is_bare_loop(sample->kernel))
        return;
    if (!sample->row)
        fail_at(record->path, record->line, "%s at size %s has no row in summary.csv",
                sample->kernel, title_of_key(&key));
    if (sample->weights == 0 || sample->ns == 0)
        fail_at(record->path, record->line, "%s is 0", sample->weights ? "ns" : "weights");
    g_array_append_val(gathered->samples, *sample);
}

static int by_row_and_time(const void *a, const void *b) {
    const StoredSample *left = a, *right = b;
    return left->row != right->row           ? ORDER(left->row, right->row)
           : left->process != right->process ? ORDER(left->process, right->process)
                                             : ORDER(left->round, right->round);
}

static void check_rounds(const char *path, size_t last_line, const Run *run,
                         const GArray *samples) {
    guint next = 0;
    for (Rows rows = run_rows(run); rows.begin < rows.end; rows.begin++) {
        const Row *row = rows.begin;
        int64_t count = 0;
        for (; next < samples->len && g_array_index(samples, StoredSample, next).row == row;
             next++) {
            const StoredSample *sample = &g_array_index(samples, StoredSample, next);
            if (count++ && by_row_and_time(sample - 1, sample) == 0)
                fail_at(path, sample->line, "this round of %s is also on line %zu", row->kernel,
                        sample[-1].line);
        }
        if (count != row->rounds)
            fail_at(path, last_line,
                    "the file ends with %" G_GINT64_FORMAT
                    " rounds of %s at size %s, and summary.csv says there are %" G_GINT64_FORMAT
                    ": it is truncated, or from another run",
                    count, row->kernel, row_size_title(row), row->rounds);
    }
}

GArray *read_samples(const char *folder, const Run *run) {
    g_autoptr(GHashTable) rows = index_rows(run);
    Gathered gathered = {rows, g_array_new(false, false, sizeof(StoredSample))};
    const CsvFile file = {"samples.csv",         SAMPLES_LIMIT_MIB,    columns,
                          G_N_ELEMENTS(columns), sizeof(StoredSample), take_sample};
    const size_t last_line = read_csv(folder, &file, run->facts, &gathered);
    g_array_sort(gathered.samples, by_row_and_time);
    g_autofree char *path = g_build_filename(folder, file.name, NULL);
    check_rounds(path, last_line, run, gathered.samples);
    return gathered.samples;
}

// NULL if the file is absent, or no longer as it was written: a report does not need it.
static char *tail_of_samples(const char *folder, const char *header) {
    g_autofree char *path = g_build_filename(folder, "samples.csv", NULL);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    const size_t bytes = file ? g_mapped_file_get_length(file) : 0, kept = MIN(bytes, TAIL_BYTES);
    if (bytes <= strlen(header) ||
        strncmp(g_mapped_file_get_contents(file), header, strlen(header)) != 0)
        return NULL;
    return g_strndup(g_mapped_file_get_contents(file) + bytes - kept, kept);
}

void check_against_last_samples(const char *folder, const Run *run, size_t last_summary_line) {
    g_autofree char *tail = tail_of_samples(folder, SAMPLES_HEADER);
    const bool has_columns = tail != NULL;
    if (!has_columns)
        tail = tail_of_samples(folder, "kernel,size,");
    g_autoptr(GHashTable) rows = index_rows(run);
    char kernel[256], size[64], count[19], comma[2];
    for (const char *line = tail; line && (line = strchr(line, '\n')); line++) {
        if (sscanf(line + 1, "%255[^,\"' \n],%63[^,\"\n]%1[,]", kernel, size, comma) != 3 ||
            is_bare_loop(kernel))
            continue;
        if (has_columns &&
            sscanf(line + 1,
                   "%*[^,],%*[^,],%*[0-9],%*[0-9],%*[0-9],%*[0-9],%*[0-9],%18[0-9]%1[,\r\n]", count,
                   comma) != 2)
            continue;
        const Row key = {.kernel = g_intern_string(kernel),
                         .size = g_intern_string(size),
                         .columns = has_columns ? g_ascii_strtoll(count, NULL, 10) : 1};
        if (g_hash_table_contains(rows, &key))
            continue;
        g_autofree char *path = g_build_filename(folder, "summary.csv", NULL);
        fail_at(path, last_summary_line,
                "the file ends without a row for %s at size %s, which samples.csv has: it is "
                "truncated, or rows were deleted",
                kernel, title_of_key(&key));
    }
}
