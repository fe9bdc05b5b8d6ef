#include "runs/folder.h"

#include "platform/fail.h"
#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static struct {
    char *path, *staging;
    int lock; // on the staging folder, for as long as its writer lives
    bool existed;
    GPtrArray *names;
    json_t *row_counts;
    sigset_t signals_before;
} open_folder;

#define STAGING_PREFIX ".partial-packbench-"

// A descriptor that holds the lock, or -1.
static int lock_folder(const char *path, int how) {
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0 || flock(folder, LOCK_EX | how) == 0)
        return folder;
    close(folder);
    return -1;
}

static void remove_staging(const char *staging) {
    g_autoptr(GDir) files = g_dir_open(staging, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *file = g_build_filename(staging, name, NULL);
        unlink(file);
    }
    rmdir(staging);
}

// What a killed run left behind is no longer locked.
static void remove_abandoned(const char *parent) {
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *staging = g_build_filename(parent, name, NULL);
        const int lock =
            g_str_has_prefix(name, STAGING_PREFIX) ? lock_folder(staging, LOCK_NB) : -1;
        if (lock >= 0) {
            remove_staging(staging);
            close(lock);
        }
    }
}

// Another run may sweep the folder away between its making and its locking.
static char *make_locked_folder(const char *parent) {
    for (;;) {
        g_autofree char *staging = g_build_filename(parent, STAGING_PREFIX "XXXXXX", NULL);
        if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp_full(staging, 0777))
            return NULL;
        open_folder.lock = lock_folder(staging, 0);
        if (g_file_test(staging, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&staging);
        close(open_folder.lock);
    }
}

// An empty folder may be a mount point or someone's working directory, so it is filled, not
// replaced.
static char *make_staging(const char *path) {
    open_folder.existed = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *parent = open_folder.existed ? g_strdup(path) : g_path_get_dirname(path);
    remove_abandoned(parent);
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) existing = g_dir_open(path, 0, &error);
    const char *entry = existing ? g_dir_read_name(existing) : NULL;
    if (entry)
        fail("'%s' is not empty (it holds '%s'), and a run never overwrites: choose another --dir",
             path, entry);
    if (!existing && error->code != G_FILE_ERROR_NOENT)
        fail("cannot write to '%s': %s", path, error->message);
    char *staging = make_locked_folder(parent);
    if (!staging)
        fail("cannot write to '%s': %s", path, g_strerror(errno));
    return staging;
}

char *folder_choose(const char *wanted, const char *prefix) {
    if (wanted && !*wanted)
        fail("--dir is empty");
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    // The suffix keeps apart runs that start in the same second.
    char *path = wanted
                     ? g_strdup(wanted)
                     : g_strdup_printf("results/%s-%s-%04x", prefix, time, g_random_int() & 0xffff);
    for (char *last = path + strlen(path) - 1;
         last > path && (*last == '/' || (*last == '.' && last[-1] == '/')); last--)
        *last = '\0';
    g_autofree char *staging = make_staging(path);
    rmdir(staging);
    close(open_folder.lock);
    return path;
}

static char *staged(const char *name) {
    return g_build_filename(open_folder.staging, name, NULL);
}

static void discard(void) {
    if (open_folder.staging)
        remove_staging(open_folder.staging);
}

void folder_begin(const char *path) {
    open_folder.signals_before = defer_interrupts();
    signal(SIGXFSZ, SIG_IGN);
    open_folder.path = g_strdup(path);
    open_folder.names = g_ptr_array_new_with_free_func(g_free);
    open_folder.row_counts = json_object();
    open_folder.staging = make_staging(path);
    atexit(discard);
}

void folder_add(const char *name, const char *contents, size_t bytes) {
    g_ptr_array_add(open_folder.names, g_strdup(name));
    g_autofree char *file = staged(name);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(file, contents, (gssize)bytes, G_FILE_SET_CONTENTS_NONE, 0666,
                                  &error))
        fail("cannot write %s in '%s': %s", name, open_folder.path, error->message);
}

FILE *draft_begin(Draft *draft) {
    draft->out = open_memstream(&draft->text, &draft->bytes);
    if (!draft->out)
        system_failure("allocate memory");
    return draft->out;
}

void folder_add_draft(const char *name, Draft *draft) {
    if (fclose(draft->out) != 0)
        fail("out of memory for %s", name);
    folder_add(name, draft->text, draft->bytes);
    free(draft->text);
}

void folder_add_table(const char *name, const Table *table) {
    Draft draft;
    table_print(table, AS_CSV, draft_begin(&draft));
    folder_add_draft(name, &draft);
    json_object_set_new(open_folder.row_counts, name,
                        json_integer(table->cells->len / table->columns->len));
}

// run.json was added last, so it arrives last, and marks the folder as whole.
static bool move_files_up(void) {
    for (guint i = 0; i < open_folder.names->len; i++) {
        g_autofree char *from = staged(open_folder.names->pdata[i]);
        g_autofree char *to = g_build_filename(open_folder.path, open_folder.names->pdata[i], NULL);
        if (g_file_test(to, G_FILE_TEST_EXISTS) || rename(from, to) != 0)
            return false;
    }
    return rmdir(open_folder.staging) == 0;
}

static void add_facts(const json_t *facts) {
    json_auto_t *stored = json_deep_copy(facts);
    json_object_set(stored, "rows", open_folder.row_counts);
    Draft draft;
    print_json(stored, draft_begin(&draft));
    folder_add_draft("run.json", &draft);
}

void folder_commit(const json_t *facts) {
    if (facts)
        add_facts(facts);
    json_decref(g_steal_pointer(&open_folder.row_counts));
    if (open_folder.existed ? !move_files_up() : rename(open_folder.staging, open_folder.path) != 0)
        fail("cannot finish '%s': something else was written there meanwhile", open_folder.path);
    close(open_folder.lock);
    g_clear_pointer(&open_folder.staging, g_free);
    g_clear_pointer(&open_folder.path, g_free);
    g_clear_pointer(&open_folder.names, g_ptr_array_unref);
    restore_interrupts(&open_folder.signals_before);
}
