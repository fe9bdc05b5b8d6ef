#include "report/archive.h"

#include "measure/group.h"
#include "platform/fail.h"
#include "report/text.h"
#include "runs/drift.h"
#include "runs/read.h"

static bool holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

// What results/* also matches. A missing or damaged run is no such thing, and the reader says why.
static bool is_bystander(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(GDir) readable = g_dir_open(path, 0, NULL);
    return readable && !holds(path, "summary.csv") &&
           (!holds(path, "run.json") || holds(path, "claims.csv"));
}

static Stored *stored_new(Run *run) {
    g_autoptr(GDateTime) date = date_of(run);
    Stored *stored = g_new(Stored, 1);
    *stored = (Stored){run, run_kernels(run), g_date_time_to_unix(date), 0, describe_origin(run)};
    return stored;
}

static void stored_free(void *pointer) {
    Stored *stored = pointer;
    run_free(stored->run);
    g_hash_table_unref(stored->kernels);
    g_free(stored->origin);
    g_free(stored);
}

// The same for a folder and its copy.
static char *fingerprint(const Run *run) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    char *facts = json_dumps(run->facts, JSON_COMPACT | JSON_SORT_KEYS);
    g_checksum_update(sum, (const guchar *)facts, -1);
    free(facts);
    for (Rows rows = run_rows(run); rows.begin < rows.end; rows.begin++) {
        g_checksum_update(sum, (const guchar *)rows.begin->kernel, -1);
        g_checksum_update(sum, (const guchar *)&rows.begin->gweights_per_s, sizeof(double));
    }
    return g_strdup(g_checksum_get_string(sum));
}

static void computer_free(void *pointer) {
    Computer *computer = pointer;
    g_free(computer->label);
    g_ptr_array_unref(computer->runs);
    g_free(computer);
}

static Computer *computer_of(GPtrArray *computers, const Run *run) {
    for (guint i = 0; i < computers->len; i++) {
        Computer *computer = computers->pdata[i];
        g_autofree char *difference = runs_differ(computer->face, run);
        if (!difference)
            return computer;
    }
    Computer *computer = g_new(Computer, 1);
    *computer = (Computer){computers->len < 26 ? g_strdup_printf("%c", 'A' + computers->len)
                                               : g_strdup_printf("M%u", computers->len + 1),
                           run, g_ptr_array_new_with_free_func(stored_free)};
    g_ptr_array_add(computers, computer);
    return computer;
}

static void add_run(Computer *computer, Stored *stored) {
    stored->place = computer->runs->len;
    g_ptr_array_add(computer->runs, stored);
    if (run_fact(stored->run, "gpu", "name") || !run_fact(computer->face, "gpu", "name"))
        computer->face = stored->run;
}

static int oldest_first(const void *a, const void *b) {
    return ORDER((*(const Stored *const *)a)->time, (*(const Stored *const *)b)->time);
}

static void sort_runs(Computer *computer) {
    g_ptr_array_sort(computer->runs, oldest_first);
    gsize count;
    g_autofree void **sorted = g_ptr_array_steal(computer->runs, &count);
    for (gsize i = 0; i < count; i++)
        add_run(computer, sorted[i]);
}

static void read_runs(Archive *archive, char **paths) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **path = paths; *path; path++) {
        if (is_bystander(*path)) {
            print_sentence(AS_TEXT, stderr, "Left out '%s': it is not a run folder.", *path);
            continue;
        }
        g_autoptr(Run) run = run_read(*path);
        if (!g_hash_table_add(seen, fingerprint(run))) {
            print_sentence(AS_TEXT, stderr, "Left out '%s': that run was already given.", *path);
            continue;
        }
        Computer *computer = computer_of(archive->computers, run);
        add_run(computer, stored_new(g_steal_pointer(&run)));
        archive->runs++;
    }
    if (!archive->runs)
        fail("there is no run to report on: name folders that hold run.json and summary.csv, as "
             "in 'packbench report results/*'");
}

static guint hash_setting(const void *pointer) {
    const Row *row = pointer;
    return 31 * (31 * g_direct_hash(row->family) + g_direct_hash(row->op)) +
           g_direct_hash(row->size) +
           (guint)(7 * row->row_weights + 127 * row->columns + row->threads);
}

static gboolean same_setting(const void *a, const void *b) {
    const Row *left = a, *right = b;
    return left->family == right->family && left->op == right->op && left->size == right->size &&
           left->columns == right->columns && left->threads == right->threads &&
           left->row_weights == right->row_weights;
}

static Setting *setting_new(const Row *row) {
    g_autoptr(GString) conditions = g_string_new(NULL);
    g_autofree char *shape = g_strdup_printf("x%" G_GINT64_FORMAT, row->row_weights);
    if (row->row_weights && row->row_weights != DEFAULT_ROW_WEIGHTS &&
        !g_str_has_suffix(row->size, shape))
        g_string_append_printf(conditions, ", row %" G_GINT64_FORMAT, row->row_weights);
    if (row->threads > 1)
        g_string_append_printf(conditions, ", %" G_GINT64_FORMAT " threads", row->threads);
    Setting *setting = g_new(Setting, 1);
    *setting = (Setting){row, g_intern_string(conditions->str),
                         g_strconcat(row_size_title(row), conditions->str, NULL), 0};
    return setting;
}

static void setting_free(void *setting) {
    g_free(((Setting *)setting)->label);
    g_free(setting);
}

static void work_free(void *pointer) {
    Work *work = pointer;
    g_ptr_array_unref(work->settings);
    g_ptr_array_unref(work->kernels);
    g_hash_table_unref(work->names);
    g_free(work);
}

static Work *work_of(GPtrArray *works, const Row *row) {
    for (guint i = 0; i < works->len; i++) {
        Work *work = works->pdata[i];
        if (work->family == row->family && work->op == row->op)
            return work;
    }
    Work *work = g_new(Work, 1);
    *work = (Work){row->family,
                   row->op,
                   g_ptr_array_new_with_free_func(setting_free),
                   g_ptr_array_new(),
                   g_hash_table_new(NULL, NULL),
                   false};
    g_ptr_array_add(works, work);
    return work;
}

static void index_group(Archive *archive, Rows group) {
    Work *work = work_of(archive->works, group.begin);
    Setting *setting = g_hash_table_lookup(archive->settings, group.begin);
    if (!setting) {
        g_ptr_array_add(work->settings, setting = setting_new(group.begin));
        g_hash_table_insert(archive->settings, (void *)(uintptr_t)group.begin, setting);
    }
    setting->bytes = MAX(setting->bytes, group.begin->bytes);
    for (const Row *row = group.begin; row < group.end; row++) {
        if (!g_hash_table_add(work->names, (void *)(uintptr_t)row->kernel))
            continue;
        g_ptr_array_add(work->kernels, (void *)(uintptr_t)row);
        work->several_formats |= row->format != ((const Row *)work->kernels->pdata[0])->format;
    }
}

static int by_family(const void *a, const void *b) {
    return strcmp((*(const Work *const *)a)->family, (*(const Work *const *)b)->family);
}

static int by_conditions_and_bytes(const void *a, const void *b) {
    const Setting *left = *(const Setting *const *)a, *right = *(const Setting *const *)b;
    if (left->conditions != right->conditions)
        return strcmp(left->conditions, right->conditions);
    return left->sample->columns != right->sample->columns
               ? ORDER(left->sample->columns, right->sample->columns)
               : ORDER(left->bytes, right->bytes);
}

Archive *archive_read(char **paths) {
    Archive *archive = g_new(Archive, 1);
    *archive = (Archive){g_ptr_array_new_with_free_func(computer_free),
                         g_ptr_array_new_with_free_func(work_free),
                         g_hash_table_new(hash_setting, same_setting), 0};
    read_runs(archive, paths);
    for (guint c = 0; c < archive->computers->len; c++) {
        Computer *computer = archive->computers->pdata[c];
        sort_runs(computer);
        for (guint r = computer->runs->len; r-- > 0;) {
            const Stored *stored = computer->runs->pdata[r];
            for (Rows rest = run_rows(stored->run), group; take_group(&rest, &group);)
                index_group(archive, group);
        }
    }
    g_ptr_array_sort(archive->works, by_family);
    for (guint w = 0; w < archive->works->len; w++)
        g_ptr_array_sort(((Work *)archive->works->pdata[w])->settings, by_conditions_and_bytes);
    return archive;
}

void archive_free(Archive *archive) {
    g_hash_table_unref(archive->settings);
    g_ptr_array_unref(archive->works);
    g_ptr_array_unref(archive->computers);
    g_free(archive);
}

const Setting *setting_of(const Archive *archive, const Row *row) {
    return g_hash_table_lookup(archive->settings, row);
}

const Stored *latest_run(const Computer *computer) {
    return computer->runs->pdata[computer->runs->len - 1];
}

bool repeats(const Stored *other, const Stored *run) {
    const guint count = g_hash_table_size(run->kernels);
    const guint needed = MAX(1, count - MAX(1, count / 4));
    if (g_hash_table_size(other->kernels) < needed)
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, run->kernels);
    guint shared = 0;
    for (void *kernel; g_hash_table_iter_next(&each, &kernel, NULL);)
        shared += (guint)g_hash_table_contains(other->kernels, kernel);
    return shared >= needed;
}
