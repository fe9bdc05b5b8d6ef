// A group is one family, op and size: kernels that are timed in the same rounds on the same values.
#pragma once

#include "measure/ceiling.h"
#include "measure/counters.h"
#include "measure/size.h"

enum { DEFAULT_ROW_WEIGHTS = 4096, PROCESSES = 9 };

typedef struct {
    uint64_t seed;
    Caches caches;
    const int *cpus; // one for each thread
    int threads;     // of a gemv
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
    double repack_ns_per_weight; // NAN without a repack
} Entrant;

// The group's values in one byte layout. The pattern is repeated to fill the working set.
typedef struct {
    const Kernel *like;
    GBytes *pattern;
} Layout;

typedef struct {
    int entrant, process, round, position;
    int64_t calls;
    double ns;
    double counts[MAX_EVENTS];
} Sample;

typedef struct {
    Size size;
    int threads;
    GArray *entrants; // the baseline, the other kernels, then the probes
    GArray *layouts;
    GBytes *activations;

    int64_t n, rows; // of one call
    // A working set beyond L2 is walked a slice at a call, so that samples stay short.
    int64_t input_slices, output_slices;
    int64_t weights; // of one pass over the working set
    size_t bytes;
    const pb_device_info *gpu; // NULL for a group on the CPU

    GArray *samples; // round by round
} Group;

// `kernels` share their work, and start with the baseline. A size that cannot hold it is an error.
Group *group_new(const GPtrArray *kernels, const Size *size, const Conditions *conditions);
void group_free(void *group);

static inline Entrant *group_entrant(const Group *group, guint index) {
    return &g_array_index(group->entrants, Entrant, index);
}

static inline const Kernel *group_baseline(const Group *group) {
    return group_entrant(group, 0)->kernel;
}

size_t slice_input_bytes(const Group *group);
size_t slice_output_bytes(const Group *group);
size_t output_room(const Group *group);  // all slices; on a GPU, both ends of the copy probe too
size_t group_memory(const Group *group); // that its buffers need, wherever they are placed

enum { PLACEMENT_SLACK = 64 << 10, DEVICE_LINE = 256 };
