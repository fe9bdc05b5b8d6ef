// A group is one family, op and size: kernels that are timed in the same rounds on the same values.
#pragma once

#include "measure/ceiling.h"
#include "measure/counters.h"
#include "measure/size.h"

enum { DEFAULT_ROW_WEIGHTS = 4096, DEFAULT_BATCH_ROWS = 1024, PROCESSES = 9 };

typedef struct {
    uint64_t seed;
    int pass;           // each has its own addresses and order, and all have the seed's values
    GHashTable *values; // that have been made, for other groups to share; may be NULL
    Caches caches;
    const int *cpus;        // one for each thread
    int threads;            // of a gemv or matmul
    const int64_t *columns; // the batches of a matmul; 0 ends them
    bool has_usual_columns; // the user chose none
    bool has_usual_sizes;   // the user chose none, so a matmul is timed on one shape instead
    bool is_survey;         // nor any kernels, so each op is timed at two sizes alone
    int64_t row_weights;
    int offset;     // of each buffer from a cache line
    double seconds; // for each group
    pb_features features;
    Counters *counters;
    const pb_device_info *gpu; // filled in once a kernel is known to run on it
} Conditions;

// A kernel, or a probe that runs on the buffers of the group's first kernel.
typedef struct {
    const Kernel *kernel; // NULL for a probe
    Probe probe;
    int layout;
    bool learns; // it is faster on values that it has seen, so each timed call gets new ones
    double repack_ns_per_weight; // NAN without a repack
} Entrant;

// Timed activations have so many terms that rounding could hide a wrong block. Sparse ones do not.
typedef enum { TIMED_ACTIVATIONS, SPARSE_ACTIVATIONS, ACTIVATION_SETS } ActivationSet;

// The group's values in one byte layout. The pattern is repeated to fill the working set.
typedef struct {
    const Kernel *like;
    bool repacked;
    GBytes *stored, *pattern;      // before any repack, and after
    GBytes *sums[ACTIVATION_SETS]; // of a product: the Sum of each row, for each distinct column
} Layout;

typedef struct {
    int entrant, process, round, position;
    bool fresh; // each call had new values
    int64_t calls;
    double ns;
    double counts[MAX_EVENTS];
} Sample;

typedef struct {
    Size size;
    const Kernel *like; // whose format and op give the buffers their sizes
    int threads;
    int tile_rows;    // at whose multiples every kernel can be split
    GArray *entrants; // the baseline, the other kernels, then the probes
    GArray *layouts;
    GBytes *activations[ACTIVATION_SETS]; // as a kernel gets them
    GBytes *quantised[ACTIVATION_SETS];   // the distinct columns among those
    int64_t pattern_weights;
    bool is_duel; // its kernels are all timed in one way, even if only one learns

    int64_t n, rows, columns; // of one call
    // A working set beyond L2 is walked a slice at a call, so that samples stay short.
    int64_t input_slices, output_slices;
    int64_t weights; // of one pass over the working set
    size_t bytes;
    const pb_device_info *gpu; // NULL for a group on the CPU

    GArray *samples;    // round by round; none if the machine was too busy to time the group
    const char *caveat; // static or interned; goes wherever its figures go
} Group;

// `kernels` share their work, and start with the baseline. A size that cannot hold it is an error.
// A kernel that does not take the group's rows is left out, so there may be none.
Group *group_new(const GPtrArray *kernels, const Size *size, const Conditions *conditions);
// The same in two steps, for a caller that chooses among the kernels once it knows the work.
Group *group_lay_out(const GPtrArray *kernels, const Size *size, const Conditions *conditions);
void group_enter(Group *group, const GPtrArray *kernels, const Conditions *conditions);
void group_make_duel(Group *group); // of its first two kernels, with no probes
void group_free(void *group);

static inline Entrant *group_entrant(const Group *group, guint index) {
    return &g_array_index(group->entrants, Entrant, index);
}

static inline const Kernel *group_baseline(const Group *group) {
    return group_entrant(group, 0)->kernel;
}

static inline Layout *group_layout(const Group *group, int index) {
    return &g_array_index(group->layouts, Layout, index);
}

static inline int64_t call_weights(const Group *group) {
    return group->n * group->rows;
}

static inline int64_t call_products(const Group *group) {
    return call_weights(group) * group->columns;
}

// A call of so many products takes milliseconds, and needs no warming up or repeating.
static inline bool group_has_long_calls(const Group *group) {
    return group->columns > 1 && call_products(group) >= 1 << 30;
}

// A batch's results go to one place, since a copy for each slice could be larger than the weights.
static inline int64_t output_copies(const Group *group) {
    return group->columns > 1 ? 1 : group->output_slices;
}

// Whether its working set is walked a slice at a call, and is meant to be found in the last cache.
static inline bool group_is_in_last_cache(const Group *group, const Caches *caches) {
    return group->output_slices > 1 && group->bytes <= last_level_bytes(caches) / 2;
}

// Whether a call of so many rows is one that the kernel takes, on the path that its name promises.
bool kernel_takes_rows(const Kernel *kernel, int64_t rows);

size_t call_activation_bytes(const Group *group);
size_t layout_bytes(const Group *group, int layout, int64_t weights);
size_t slice_input_bytes(const Group *group); // as stored
size_t slice_output_bytes(const Group *group);
size_t output_room(const Group *group);  // all slices; on a GPU, both ends of the copy probe too
size_t group_memory(const Group *group); // that its buffers need, wherever they are placed

enum { PLACEMENT_SLACK = 64 << 10, DEVICE_LINE = 256 };
