#include "measure/group.h"

#include "platform/fail.h"

#include <math.h>

enum { SLICE_BYTES = 1 << 20, SLICE_PRODUCTS = 4 << 20, COPIES_BYTES = 1280 << 20 };

size_t call_activation_bytes(const Group *group) {
    return (size_t)group->columns *
           activation_bytes(group->like->format, group->like->op, group->n);
}

size_t layout_bytes(const Group *group, int layout, int64_t weights) {
    const Layout *own = group_layout(group, layout);
    return own->repacked ? kernel_input_bytes(own->like, group->n, weights / group->n)
                         : input_bytes(own->like->format, own->like->op, weights);
}

size_t slice_input_bytes(const Group *group) {
    const Kernel *like = group->like;
    return (size_t)group->rows * input_bytes(like->format, like->op, group->n);
}

size_t slice_output_bytes(const Group *group) {
    const Kernel *like = group->like;
    size_t bytes =
        (size_t)(group->rows * group->columns) * output_bytes(like->format, like->op, group->n);
    for (guint i = 0; group->size.repacks && i < group->entrants->len; i++)
        if (group_entrant(group, i)->kernel)
            bytes = MAX(bytes,
                        kernel_input_bytes(group_entrant(group, i)->kernel, group->n, group->rows));
    return bytes;
}

size_t output_room(const Group *group) {
    if (group->gpu && probe_applies_on_device(COPY, group->like->op))
        return group->bytes + DEVICE_LINE;
    return (size_t)output_copies(group) * slice_output_bytes(group);
}

size_t group_memory(const Group *group) {
    size_t bytes = output_room(group) + call_activation_bytes(group) + 2 * (size_t)PLACEMENT_SLACK;
    for (int i = 0; i < (int)group->layouts->len; i++)
        bytes += (size_t)group->input_slices * layout_bytes(group, i, call_weights(group)) +
                 PLACEMENT_SLACK;
    return bytes;
}

// The least work that every kernel of the group can do: a row, or a block of the widest format.
static int64_t unit_weights(const GPtrArray *kernels, const Size *size,
                            const Conditions *conditions) {
    const Kernel *like = kernels->pdata[0];
    int block = 0;
    for (guint i = 0; i < kernels->len; i++)
        block = MAX(block, ((const Kernel *)kernels->pdata[i])->format->block_weights);
    g_assert(block > 0);
    if (!op_multiplies(like->op))
        return block;
    const int64_t row = size->row_weights ? size->row_weights : conditions->row_weights;
    if (row % block)
        fail("a row of %" G_GINT64_FORMAT " weights is not whole %s blocks of %d", row,
             like->format->name, block);
    return row;
}

static int64_t round_down(int64_t count, int64_t multiple) {
    return count < multiple ? count : count - count % multiple;
}

// Real matrices come in whole tiles, and real rows in whole vectors.
static int64_t round_units(const Group *group, int64_t units, int64_t unit) {
    const pb_op op = group->like->op;
    if (op_takes_matrix(op))
        return round_down(round_down(units, group->tile_rows), 8);
    return op_multiplies(op) || unit >= 32 ? units : round_down(units, 640 / unit);
}

static void lay_out_work(Group *group, const GPtrArray *kernels, const Conditions *conditions) {
    const Kernel *like = kernels->pdata[0];
    const Size *size = &group->size;
    const int64_t unit = unit_weights(kernels, size, conditions);
    g_assert(unit > 0);
    // A size leaves a batch's activations out, so that every batch meets the same weights.
    const size_t shared =
        op_takes_batch(like->op) ? 0 : activation_bytes(like->format, like->op, unit);
    const size_t unit_bytes =
        input_bytes(like->format, like->op, unit) +
        (size->repacks ? input_bytes : output_bytes)(like->format, like->op, unit);
    int64_t units;
    const bool exact_matrix = size->rows && op_multiplies(like->op);
    if (exact_matrix) {
        units = size->rows;
    } else if (size->rows) {
        // These ops know no rows, and a larger set than dram would time the same, at more cost.
        const size_t dram =
            group->gpu ? gpu_dram_bytes(group->gpu) : dram_bytes(&conditions->caches);
        units = CLAMP(size->rows * size->row_weights / unit, 1, (int64_t)(dram / unit_bytes));
    } else if (size->bytes >= shared + unit_bytes) {
        units = round_units(group, (int64_t)((size->bytes - shared) / unit_bytes), unit);
    } else if (size->named) {
        units = 1;
    } else {
        fail("size '%s' is too small for %s %s, which needs %zu bytes", size->label,
             like->format->name, pb_op_name(like->op), shared + unit_bytes);
    }

    int64_t slices = 1, slice = units;
    if (!exact_matrix && !group->gpu &&
        (size_t)units * unit_bytes > 2 * conditions->caches.l2 * (size_t)group->threads) {
        const int64_t most =
            op_multiplies(like->op)
                ? group->threads * MAX(SLICE_PRODUCTS / unit, op_takes_batch(like->op)
                                                                  ? DEFAULT_BATCH_ROWS
                                                                  : 4 * (int64_t)group->tile_rows)
                : (int64_t)(SLICE_BYTES / unit_bytes);
        slices = (units + most - 1) / most;
        if (slices > 1)
            slice = round_units(group, units / slices, unit);
        slices = units / slice;
    }
    group->n = op_multiplies(like->op) ? unit : slice * unit;
    group->rows = op_multiplies(like->op) ? slice : 1;
    group->threads =
        (int)MIN(group->threads, (group->rows + group->tile_rows - 1) / group->tile_rows);
    group->input_slices = group->output_slices = slices;
    group->weights = slices * slice * unit;
    group->bytes = (size_t)(slices * slice) * unit_bytes + shared;
}

// With no whole tile, a repacked gemv would run only the loop that it keeps for leftover rows.
bool kernel_takes_rows(const Kernel *kernel, int64_t rows) {
    if (kernel->row_multiple > 1)
        return rows % kernel->row_multiple == 0;
    return !kernel->repack || rows >= kernel_split_rows(kernel) || rows % kernel->tile_rows == 0;
}

static int layout_for(Group *group, const Kernel *kernel) {
    const bool repacked = kernel->repack && !group->size.repacks;
    for (int i = 0; i < (int)group->layouts->len; i++) {
        const Layout *layout = group_layout(group, i);
        if (op_encodes(kernel->op) ||
            (layout->like->format == kernel->format && layout->repacked == repacked &&
             (!repacked || layout->like->repack == kernel->repack)))
            return i;
    }
    g_array_append_vals(group->layouts, &(Layout){.like = kernel, .repacked = repacked}, 1);
    return (int)group->layouts->len - 1;
}

// Each layout is a copy of the input. Many copies of the dram size flush the caches together, and
// would not fit a default run's memory if each were whole.
static void limit_copies(Group *group) {
    const size_t share = COPIES_BYTES / group->layouts->len / slice_input_bytes(group);
    if (group->size.named)
        group->input_slices = CLAMP((int64_t)share, 1, group->input_slices);
}

Group *group_new(const GPtrArray *kernels, const Size *size, const Conditions *conditions) {
    const Kernel *like = kernels->pdata[0];
    const pb_op op = like->op;
    Group *group = g_new(Group, 1);
    const int threads = size->threads ? size->threads : conditions->threads;
    *group =
        (Group){.size = *size,
                .like = like,
                .tile_rows = PB_TILE_ROWS,
                .columns = MAX(size->columns, 1),
                .threads = op_takes_matrix(op) && !like->device && !size->repacks ? threads : 1,
                .gpu = like->device ? conditions->gpu : NULL,
                .entrants = g_array_new(false, false, sizeof(Entrant)),
                .layouts = g_array_new(false, false, sizeof(Layout)),
                .samples = g_array_new(false, false, sizeof(Sample))};
    for (guint i = 0; i < kernels->len; i++)
        group->tile_rows = MAX(group->tile_rows, kernel_split_rows(kernels->pdata[i]));
    lay_out_work(group, kernels, conditions);
    for (guint i = 0; i < kernels->len; i++) {
        const Kernel *kernel = kernels->pdata[i];
        const int layout = kernel_takes_rows(kernel, group->rows) ? layout_for(group, kernel) : -1;
        if (layout >= 0)
            g_array_append_vals(
                group->entrants,
                &(Entrant){.kernel = kernel, .layout = layout, .repack_ns_per_weight = NAN}, 1);
    }
    if (group->entrants->len == 0)
        return group;
    for (Probe probe = 0; probe < PROBE_COUNT; probe++)
        if (group->gpu ? probe_applies_on_device(probe, op)
                       : probe_applies(probe, op, ceiling_loops(conditions->features)))
            g_array_append_vals(group->entrants,
                                &(Entrant){.probe = probe, .repack_ns_per_weight = NAN}, 1);
    limit_copies(group);
    return group;
}

void group_make_duel(Group *group) {
    g_array_set_size(group->entrants, 2);
    group->is_duel = true;
}

void group_free(void *pointer) {
    Group *group = pointer;
    for (int i = 0; i < (int)group->layouts->len; i++) {
        const Layout *layout = group_layout(group, i);
        g_bytes_unref(layout->stored);
        g_bytes_unref(layout->pattern);
        for (ActivationSet set = 0; set < ACTIVATION_SETS; set++)
            g_bytes_unref(layout->sums[set]);
    }
    for (ActivationSet set = 0; set < ACTIVATION_SETS; set++) {
        g_bytes_unref(group->activations[set]);
        g_bytes_unref(group->quantised[set]);
    }
    g_array_unref(group->entrants);
    g_array_unref(group->layouts);
    g_array_unref(group->samples);
    g_free(group);
}
