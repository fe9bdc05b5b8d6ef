#include "measure/workload.h"

#include "measure/on_device.h"
#include "platform/clock.h"

#include <math.h>
#include <reference.h>

// Generated values repeat after more weights than a branch predictor can learn.
enum { GENERATED_WEIGHTS = 1 << 18, MODEL_WEIGHTS = 1 << 24, WHOLE_BLOCKS = 1280 };

static int64_t pattern_weights(const Group *group) {
    const Tensor *tensor = group->size.tensor;
    const int64_t whole = group->n * group->rows * group->input_slices;
    const int64_t step =
        op_multiplies(group_baseline(group)->op) ? group->n * PB_TILE_ROWS : WHOLE_BLOCKS;
    const int64_t most = MAX((tensor ? MODEL_WEIGHTS : GENERATED_WEIGHTS) / step, 1) * step;
    // Leftover rows are repacked differently, so a pattern that has them cannot repeat.
    return group->rows % PB_TILE_ROWS && group_baseline(group)->op == PB_GEMV ? whole
                                                                              : MIN(whole, most);
}

// The group's values, as blocks of `format`. Formats of one family get the same.
static uint8_t *make_blocks(const Group *group, const pb_format *format, int64_t n, uint64_t seed) {
    uint8_t *blocks = g_malloc(pb_packed_bytes(format, n));
    const Tensor *tensor = group->size.tensor;
    if (!tensor) {
        Random random = random_new(seed, 2);
        generate_blocks(&random, format, blocks, n);
        return blocks;
    }
    const int64_t stored = tensor->rows * tensor->row_weights;
    for (int64_t done = 0; done < n; done += stored)
        transcode(tensor->format, tensor->blocks, format, blocks + pb_packed_bytes(format, done),
                  MIN(stored, n - done));
    return blocks;
}

static void *make_unpacked(const Group *group, const Kernel *like, int64_t n, uint64_t seed) {
    void *values = g_malloc(input_bytes(like->format, like->op, n));
    Random random = random_new(seed, 2);
    if (like->op == PB_PACK) {
        generate_values(&random, like->format, values, n);
    } else if (group->size.tensor) {
        g_autofree uint8_t *blocks = make_blocks(group, like->format, n, seed);
        pb_reference_dequant(like->format, blocks, values, n);
    } else {
        generate_floats(&random, values, n, 0.1f);
    }
    return values;
}

// Frees `stored`. The fastest of three repacks is the one without page faults.
static void *repack_timed(Group *group, int layout, void *stored, int64_t n) {
    const Kernel *like = g_array_index(group->layouts, Layout, layout).like;
    void *repacked = g_malloc(pb_packed_bytes(like->format, n));
    double fastest = INFINITY;
    for (int attempt = 0; attempt < 3; attempt++) {
        const int64_t start = clock_ns();
        like->repack(group->n, n / group->n, stored, repacked);
        fastest = fmin(fastest, (double)(clock_ns() - start));
    }
    for (guint i = 0; i < group->entrants->len; i++)
        if (group_entrant(group, i)->kernel && group_entrant(group, i)->layout == layout)
            group_entrant(group, i)->repack_ns_per_weight = fastest / (double)n;
    g_free(stored);
    return repacked;
}

void workload_prepare(Group *group, uint64_t seed) {
    g_assert(group->layouts->len <= MAX_LAYOUTS);
    const int64_t n = pattern_weights(group);
    for (guint i = 0; i < group->layouts->len; i++) {
        Layout *layout = &g_array_index(group->layouts, Layout, i);
        const Kernel *like = layout->like;
        void *pattern = op_encodes(like->op) ? make_unpacked(group, like, n, seed)
                                             : make_blocks(group, like->format, n, seed);
        if (like->repack)
            pattern = repack_timed(group, (int)i, pattern, n);
        layout->pattern = g_bytes_new_take(pattern, input_bytes(like->format, like->op, n));
    }
    const Kernel *like = group_baseline(group);
    const size_t bytes = activation_bytes(like->format, like->op, group->n);
    uint8_t *activations = g_malloc(bytes);
    Random random = random_new(seed, 3);
    if (bytes)
        generate_blocks(&random, like->format->activations, activations, group->n);
    group->activations = g_bytes_new_take(activations, bytes);
}

// Takes `bytes` from the arena, a random number of cache lines after the previous buffer.
static uint8_t *carve(const Group *group, uint8_t **free_space, size_t bytes, int offset,
                      Random *random) {
    const size_t line = group->gpu ? DEVICE_LINE : 64;
    uint8_t *start = *free_space + -(uintptr_t)*free_space % line + offset +
                     line * (size_t)random_between(random, 0, (int)(PLACEMENT_SLACK / line) - 3);
    *free_space = start + bytes;
    return start;
}

static const uint8_t *fill_with(const Group *group, uint8_t *buffer, size_t bytes,
                                GBytes *pattern) {
    if (group->gpu) {
        device_fill(group_baseline(group)->device, buffer, bytes, pattern);
        return buffer;
    }
    size_t length;
    const void *data = g_bytes_get_data(pattern, &length);
    for (size_t done = 0; done < bytes; done += length)
        memcpy(buffer + done, data, MIN(length, bytes - done));
    return buffer;
}

Workload workload_place(const Group *group, uint8_t *arena, int offset, Random *random) {
    const size_t in = (size_t)group->input_slices * slice_input_bytes(group);
    const size_t out = output_room(group), shared = g_bytes_get_size(group->activations);
    Workload workload = {.output = carve(group, &arena, out, offset, random)};
    if (!group->gpu)
        memset(workload.output, 0, out);
    workload.activations =
        fill_with(group, carve(group, &arena, shared, offset, random), shared, group->activations);
    for (guint i = 0; i < group->layouts->len; i++) {
        const Layout *layout = &g_array_index(group->layouts, Layout, i);
        const int own_offset = group->gpu && layout->like->repack ? 0 : offset;
        workload.inputs[i] =
            fill_with(group, carve(group, &arena, in, own_offset, random), in, layout->pattern);
    }
    return workload;
}

Call workload_next(Workload *workload, const Group *group, int layout) {
    const size_t in = (size_t)(workload->input_cursors[layout]++ % group->input_slices);
    const size_t out = (size_t)(workload->output_cursor++ % group->output_slices);
    return (Call){.n = group->n,
                  .rows = group->rows,
                  .input = workload->inputs[layout] + in * slice_input_bytes(group),
                  .activations = workload->activations,
                  .output = workload->output + out * slice_output_bytes(group)};
}

void workload_refresh(const Workload *workload, const Group *group, int layout, int64_t slices,
                      const Caches *caches) {
    if (group->input_slices == 1 || group->bytes > last_level_bytes(caches) / 2)
        return;
    const size_t slice = slice_input_bytes(group), whole = (size_t)group->input_slices * slice;
    // Reading on past them is what pushes them out of L2 again.
    const size_t bytes = MIN((size_t)slices * slice + 3 * caches->l2, whole);
    const volatile uint8_t *input = workload->inputs[layout];
    size_t at = (size_t)(workload->input_cursors[layout] % group->input_slices) * slice;
    for (size_t done = 0; done < bytes; done += 64, at = at + 64 < whole ? at + 64 : 0)
        (void)input[at];
}
