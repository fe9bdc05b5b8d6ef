#include "measure/group.h"

#include "platform/fail.h"

#include <math.h>

enum { SLICE_BYTES = 1 << 20, SLICE_PRODUCTS = 4 << 20, COPIES_BYTES = 1280 << 20 };
enum { MOST_WHOLE_WEIGHTS = 1 << 27 };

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

// A larger matrix would take minutes, and time the same as its slices do. A batch has a cost for
// each call, so one that the user chose stays whole.
static bool is_whole_matrix(const Group *group, int64_t row, const Conditions *conditions) {
    const pb_op op = group->like->op;
    return group->size.rows && op_multiplies(op) &&
           (group->size.rows * row <= MOST_WHOLE_WEIGHTS || group->gpu ||
            (op_takes_batch(op) && !conditions->has_usual_columns));
}

// Units of work, such as rows, and the bytes that they touch.
typedef struct {
    int64_t weights;
    size_t bytes, shared_bytes; // of each unit, and of the activations that all units meet
} Unit;

static Unit unit_of_work(const Group *group, const GPtrArray *kernels,
                         const Conditions *conditions) {
    const pb_format *format = group->like->format;
    const pb_op op = group->like->op;
    const int64_t weights = unit_weights(kernels, &group->size, conditions);
    g_assert(weights > 0);
    // A size leaves a batch's activations out, so that every batch meets the same weights.
    return (Unit){weights,
                  input_bytes(format, op, weights) +
                      (group->size.repacks ? input_bytes : output_bytes)(format, op, weights),
                  op_takes_batch(op) ? 0 : activation_bytes(format, op, weights)};
}

static int64_t units_in_set(const Group *group, Unit unit, const Conditions *conditions) {
    const Size *size = &group->size;
    if (size->rows) {
        // A larger set than dram would time the same, at more cost.
        const size_t dram =
            group->gpu ? gpu_dram_bytes(group->gpu) : dram_bytes(&conditions->caches);
        return CLAMP(size->rows * size->row_weights / unit.weights, 1,
                     (int64_t)(dram / unit.bytes));
    }
    if (size->bytes >= unit.shared_bytes + unit.bytes)
        return round_units(group, (int64_t)((size->bytes - unit.shared_bytes) / unit.bytes),
                           unit.weights);
    if (!size->named)
        fail("size '%s' is too small for %s %s, which needs %zu bytes", size->label,
             group->like->format->name, pb_op_name(group->like->op),
             unit.shared_bytes + unit.bytes);
    return 1;
}

static int64_t units_in_slice(const Group *group, Unit unit, int64_t units, const Caches *caches) {
    const pb_op op = group->like->op;
    if (group->gpu || (size_t)units * unit.bytes <= 2 * caches->l2 * (size_t)group->threads)
        return units;
    const int64_t fewest_rows = op_takes_batch(op) ? DEFAULT_BATCH_ROWS : 4 * group->tile_rows;
    const int64_t most = op_multiplies(op)
                             ? group->threads * MAX(SLICE_PRODUCTS / unit.weights, fewest_rows)
                             : (int64_t)(SLICE_BYTES / unit.bytes);
    const int64_t slices = (units + most - 1) / most;
    return slices > 1 ? round_units(group, units / slices, unit.weights) : units;
}

static void lay_out_work(Group *group, const GPtrArray *kernels, const Conditions *conditions) {
    const Size *size = &group->size;
    const bool multiplies = op_multiplies(group->like->op);
    const Unit unit = unit_of_work(group, kernels, conditions);
    int64_t slice = size->rows, slices;
    if (is_whole_matrix(group, unit.weights, conditions)) {
        const size_t bytes = (size_t)slice * unit.bytes;
        slices = (int64_t)MAX((size->walked_bytes + bytes - 1) / bytes, 1);
    } else {
        const int64_t units = units_in_set(group, unit, conditions);
        slice = units_in_slice(group, unit, units, &conditions->caches);
        slices = units / slice;
        if (size->rows && multiplies)
            group->caveat = "A matrix of more than 2^27 weights is timed a slice at a call, and on "
                            "no more than the dram size.";
    }
    group->n = multiplies ? unit.weights : slice * unit.weights;
    group->rows = multiplies ? slice : 1;
    group->threads =
        (int)MIN(group->threads, (group->rows + group->tile_rows - 1) / group->tile_rows);
    group->input_slices = group->output_slices = slices;
    group->weights = slices * slice * unit.weights;
    group->bytes = (size_t)(slices * slice) * unit.bytes + unit.shared_bytes;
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
    if (group->size.named || group->size.rows)
        group->input_slices = CLAMP((int64_t)share, 1, group->input_slices);
}

Group *group_lay_out(const GPtrArray *kernels, const Size *size, const Conditions *conditions) {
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
    return group;
}

void group_enter(Group *group, const GPtrArray *kernels, const Conditions *conditions) {
    const pb_op op = group->like->op;
    for (guint i = 0; i < kernels->len; i++) {
        const Kernel *kernel = kernels->pdata[i];
        const int layout = kernel_takes_rows(kernel, group->rows) ? layout_for(group, kernel) : -1;
        if (layout >= 0)
            g_array_append_vals(
                group->entrants,
                &(Entrant){.kernel = kernel, .layout = layout, .repack_ns_per_weight = NAN}, 1);
    }
    if (group->entrants->len == 0)
        return;
    for (Probe probe = 0; probe < PROBE_COUNT; probe++)
        if (group->gpu ? probe_applies_on_device(probe, op)
                       : probe_applies(probe, op, ceiling_loops(conditions->features)))
            g_array_append_vals(group->entrants,
                                &(Entrant){.probe = probe, .repack_ns_per_weight = NAN}, 1);
    limit_copies(group);
}

Group *group_new(const GPtrArray *kernels, const Size *size, const Conditions *conditions) {
    Group *group = group_lay_out(kernels, size, conditions);
    group_enter(group, kernels, conditions);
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
