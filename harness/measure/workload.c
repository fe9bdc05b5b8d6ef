#include "measure/workload.h"

#include "measure/on_device.h"
#include "measure/values.h"

// Takes `bytes` from the arena, a random number of cache lines after the previous buffer.
static uint8_t *carve(const Group *group, uint8_t **free_space, size_t bytes, int offset,
                      Random *random) {
    const size_t line = group->gpu ? DEVICE_LINE : 64;
    uint8_t *start = *free_space + -(uintptr_t)*free_space % line + offset +
                     line * (size_t)random_between(random, 0, (int)(PLACEMENT_SLACK / line) - 3);
    *free_space = start + bytes;
    return start;
}

void workload_copy(const Workload *workload, void *to, const void *from, size_t bytes) {
    if (bytes && workload->group->gpu)
        device_transfer(workload->group->like->device, to, from, bytes);
    else if (bytes)
        memcpy(to, from, bytes);
}

static size_t slice_bytes(const Group *group, int layout) {
    return layout_bytes(group, layout, call_weights(group));
}

// Rows that fill no tile are repacked differently from the pattern's, which all fill one.
static void fill_leftover_rows(const Workload *workload, int layout, uint8_t *to, int64_t weights,
                               int64_t origin) {
    const Group *group = workload->group;
    const Layout *own = group_layout(group, layout);
    const uint8_t *stored = g_bytes_get_data(own->stored, NULL);
    g_autofree void *repacked = g_malloc(layout_bytes(group, layout, weights));
    own->like->repack(group->n, weights / group->n,
                      stored + pb_packed_bytes(own->like->format, origin % group->pattern_weights),
                      repacked);
    workload_copy(workload, to, repacked, layout_bytes(group, layout, weights));
}

static void fill(const Workload *workload, int layout, uint8_t *to, int64_t weights,
                 int64_t origin) {
    const Group *group = workload->group;
    const Layout *own = group_layout(group, layout);
    const int64_t leftover = own->repacked ? weights % piece_weights(group) : 0;
    const size_t bytes = layout_bytes(group, layout, weights - leftover);
    size_t period, at = layout_bytes(group, layout, origin % group->pattern_weights);
    const uint8_t *pattern = g_bytes_get_data(own->pattern, &period);
    for (size_t done = 0, length; done < bytes; done += length, at = 0) {
        // The pattern crosses a GPU's bus once, and then doubles in place.
        const bool doubles = group->gpu && done && done % period == 0;
        length = MIN(doubles ? done : period - at, bytes - done);
        workload_copy(workload, to + done, doubles ? to : pattern + at, length);
    }
    if (leftover)
        fill_leftover_rows(workload, layout, to + bytes, leftover, origin + weights - leftover);
}

void workload_fill(const Workload *workload, int layout, int64_t first, int64_t weights,
                   int64_t origin) {
    fill(workload, layout, workload->inputs[layout] + layout_bytes(workload->group, layout, first),
         weights, origin);
}

// Each slice is a matrix of its own, whose last rows need not fill a tile.
void workload_restart(Workload *workload, int layout, int64_t origin) {
    const Group *group = workload->group;
    workload->origins[layout] = origin;
    for (int64_t i = 0; i < group->input_slices; i++)
        fill(workload, layout, workload->inputs[layout] + (size_t)i * slice_bytes(group, layout),
             call_weights(group), origin + i * call_stride(group));
}

void workload_use(const Workload *workload, ActivationSet activations) {
    size_t bytes;
    const void *values = g_bytes_get_data(workload->group->activations[activations], &bytes);
    workload_copy(workload, workload->activations, values, bytes);
}

Workload workload_place(const Group *group, uint8_t *arena, int offset, Random *random) {
    g_assert(group->layouts->len <= MAX_LAYOUTS);
    const size_t out = output_room(group);
    Workload workload = {group, .output = carve(group, &arena, out, offset, random)};
    if (!group->gpu)
        memset(workload.output, 0, out);
    workload.activations = carve(
        group, &arena, g_bytes_get_size(group->activations[TIMED_ACTIVATIONS]), offset, random);
    workload_use(&workload, TIMED_ACTIVATIONS);
    for (int i = 0; i < (int)group->layouts->len; i++) {
        const int own_offset = group->gpu && group_layout(group, i)->repacked ? 0 : offset;
        workload.inputs[i] = carve(
            group, &arena, (size_t)group->input_slices * slice_bytes(group, i), own_offset, random);
        workload_restart(&workload, i, 0);
    }
    return workload;
}

Call workload_peek(const Workload *workload, int layout, int64_t skipped) {
    const Group *group = workload->group;
    const size_t in = (size_t)((workload->input_cursors[layout] + skipped) % group->input_slices);
    const size_t out = (size_t)((workload->output_cursor + skipped) % output_copies(group));
    return (Call){.n = group->n,
                  .rows = group->rows,
                  .input = workload->inputs[layout] + in * slice_bytes(group, layout),
                  .activations = workload->activations,
                  .output = workload->output + out * slice_output_bytes(group),
                  .columns = group->columns,
                  .stride = group->rows};
}

Call workload_next(Workload *workload, int layout) {
    const Call call = workload_peek(workload, layout, 0);
    workload->input_cursors[layout]++;
    workload->output_cursor++;
    return call;
}

int64_t workload_origin(const Workload *workload, int layout, const Call *call) {
    const Group *group = workload->group;
    const ptrdiff_t bytes = (const uint8_t *)call->input - workload->inputs[layout];
    return workload->origins[layout] +
           bytes / (ptrdiff_t)slice_bytes(group, layout) * call_stride(group);
}

// Going on past the slices is what pushes them out of L2 again. A cache that others contend for
// keeps a line that is used twice, or is written, for longer than one that is read once.
static void visit_ahead(volatile uint8_t *buffer, bool writes, size_t slice, int64_t count,
                        int64_t cursor, int64_t slices, const Caches *caches) {
    const size_t whole = (size_t)count * slice;
    const size_t bytes = MIN((size_t)slices * slice + 3 * caches->l2, whole);
    for (int pass = 0; pass < 2; pass++) {
        size_t at = (size_t)(cursor % count) * slice;
        for (size_t done = 0; done < bytes; done += 64, at = at + 64 < whole ? at + 64 : 0)
            if (writes)
                buffer[at] = 0;
            else
                (void)buffer[at];
    }
}

void workload_refresh(const Workload *workload, int layout, int64_t slices, const Caches *caches) {
    const Group *group = workload->group;
    visit_ahead(workload->inputs[layout], false, slice_bytes(group, layout), group->input_slices,
                workload->input_cursors[layout], slices, caches);
    if (!op_multiplies(group->like->op))
        visit_ahead(workload->output, true, slice_output_bytes(group), group->output_slices,
                    workload->output_cursor, slices, caches);
}
