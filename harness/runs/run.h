// A finished run as plain data: all that reports need, with no kernel to call.
#pragma once

#include "runs/table.h"

#include <kernel.h>
#include <stdbool.h>

enum { RUN_FORMAT_VERSION = 1, MAX_EXTRA_EVENTS = 16 };

#define SCALAR_LOOP "scalar"

// One kernel at one size and count of columns, which is 1 unless the op takes a batch. Strings are
// interned, so equal ones are the same pointer. NAN is "not measured".
typedef struct {
    const char *kernel, *format, *op, *variant, *isa, *size, *family, *baseline, *ceiling;
    const char *caveat; // what a reader must know about this row's baseline, or NULL
    const char *loop;   // SCALAR_LOOP for an outside kernel that is one, or NULL
    const char *values; // "fresh" if each timed call had new ones, or NULL
    int64_t bytes, weights, threads, row_weights, columns, rounds;
    int64_t rank; // kernels that tie have the same
    double ns_per_call, gweights_per_s, gb_per_s, speedup, speedup_lo, speedup_hi;
    double cycles_per_weight, instructions_per_weight, estimated_cycles_per_weight;
    double ceiling_gweights_per_s, ceiling_share;
    double read_gweights_per_s, fill_gweights_per_s, memset_gweights_per_s, multiply_gweights_per_s;
    double repack_ns_per_weight;
    double events_per_weight[MAX_EXTRA_EVENTS];
} Row;

typedef struct {
    json_t *facts;      // run.json
    GArray *rows;       // by family and op, then size, then columns, then fastest first
    GArray *prediction; // of Forecast; NULL unless the run is of a whole model
} Run;

void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

Table *run_summary(const Run *run);                                         // summary.csv
const char *run_fact(const Run *run, const char *section, const char *key); // NULL if absent

// Consecutive rows.
typedef struct {
    const Row *begin, *end;
} Rows;

Rows run_rows(const Run *run);
GHashTable *run_kernels(const Run *run); // the set of their interned names

// Each moves the leading rows that share a family; also an op; also a size; and also their
// columns, from `rest` to `taken`.
bool take_family(Rows *rest, Rows *taken);
bool take_work(Rows *rest, Rows *taken);
bool take_size(Rows *rest, Rows *taken);
bool take_group(Rows *rest, Rows *taken);

Rows last_size(Rows work); // the groups of its largest size

const Row *find_row(Rows rows, const char *kernel); // NULL if absent
char *caveats_in(Rows rows);                        // each sentence once; NULL if there is none
bool row_is_scalar(const Row *row);
bool row_ties(Rows group, const Row *row);
bool row_is_ggml(const Row *row);

pb_op row_op(const Row *row); // PB_OP_COUNT if this release does not know it
bool row_is_batch(const Row *row);
double row_products(const Row *row);        // what its rates count: weights times columns
const char *row_size_title(const Row *row); // its size, and the columns of a batch; interned

// For a GHashTable of rows, by kernel, size and columns.
guint row_hash(const void *row);
gboolean row_equal(const void *a, const void *b);

// For sorting: -1, 0 or 1.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
