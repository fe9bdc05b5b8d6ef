// Many stored runs, sorted by machine and date, with an index of all that they timed.
#pragma once

#include "runs/run.h"

typedef struct {
    Run *run;
    GHashTable *kernels; // the interned names of those that it timed
    int64_t time;
    guint place;  // among its machine's runs
    char *origin; // its day, minute and commit
} Stored;

typedef struct {
    char *label;     // A, B, ...
    const Run *face; // the latest run, or the latest that names a GPU
    GPtrArray *runs; // Stored, oldest first
} Computer;

// One family and op.
typedef struct {
    const char *family, *op;
    GPtrArray *settings; // the usual conditions first, and then by columns and bytes
    GPtrArray *kernels;  // a Row of each; those of later runs first
    GHashTable *names;   // of those
    bool several_formats;
} Work;

// A work at one size, row length, and count of columns and of threads. Only rows of one setting are
// comparable.
typedef struct {
    const Row *sample;
    const char *conditions; // interned: what is unusual, such as ", 2 threads", or ""
    char *label;            // the size, the columns of a batch, and the conditions
    int64_t bytes;          // the most on any machine
} Setting;

typedef struct {
    GPtrArray *computers; // in the order given
    GPtrArray *works;
    GHashTable *settings;
    guint runs;
} Archive;

// Passes over copies of one run, and says which paths are not runs. It is an error if none is.
Archive *archive_read(char **paths);
void archive_free(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

const Setting *setting_of(const Archive *archive, const Row *row);
const Stored *latest_run(const Computer *computer);

// Whether `other` timed most of the kernels of `run`: three quarters, or all but one. A run does
// not record its patterns, so this is what tells a kernel that is gone from one not asked for.
bool repeats(const Stored *other, const Stored *run);
