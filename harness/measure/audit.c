#include "measure/audit.h"

#include "measure/values.h"
#include "ops/sums.h"

enum { POISON = 0xff, PIECES_AT_ONCE = 50 };

static Spot whole(const Runner *runner, const Call *call) {
    return (Spot){*call, 0, call_weights(runner->group)};
}

static Spot piece_around(const Runner *runner, const Call *call, int64_t weight) {
    const int64_t piece = piece_weights(runner->group), first = weight / piece * piece;
    return (Spot){*call, first, MIN(piece, call_weights(runner->group) - first)};
}

static size_t output_of(const Runner *runner, int64_t weights) {
    const Group *group = runner->group;
    if (op_multiplies(group->like->op))
        return slice_output_bytes(group) / (size_t)group->rows * (size_t)(weights / group->n);
    return output_bytes(runner->kernel.format, group->like->op, weights);
}

static void poison(const Runner *runner, const Spot *spot) {
    static uint8_t filler[1 << 16];
    uint8_t *output = (uint8_t *)spot->call.output + output_of(runner, spot->first);
    const size_t bytes = output_of(runner, spot->weights);
    memset(filler, POISON, MIN(bytes, sizeof filler));
    for (size_t done = 0; done < bytes; done += sizeof filler)
        workload_copy(runner->workload, output + done, filler, MIN(sizeof filler, bytes - done));
}

static void *fetch(const Runner *runner, const void *buffer, size_t offset, size_t bytes) {
    void *copy = g_malloc(bytes);
    workload_copy(runner->workload, copy, (const uint8_t *)buffer + offset, bytes);
    return copy;
}

// A repack is right if its kernel makes the right sums of it.
static float *fetch_sums(const Runner *runner, const Call *call) {
    const size_t count = (size_t)(call->rows * call->columns);
    if (!runner->group->size.repacks)
        return fetch(runner, call->output, 0, count * sizeof(float));
    Call product = *call;
    product.input = call->output;
    product.output = g_new0(float, count);
    kernel_call(&runner->kernel, &product, 1);
    return product.output;
}

static bool rows_are_right(const Runner *runner, const Call *call, ActivationSet set,
                           Failure *failure) {
    const Group *group = runner->group;
    const Sum *all_sums =
        g_bytes_get_data(group_layout(group, runner->entrant.layout)->sums[set], NULL);
    const int64_t period = group->pattern_weights / call->n;
    const int64_t origin =
        workload_origin(runner->workload, runner->entrant.layout, call) / call->n;
    g_autofree float *output = fetch_sums(runner, call);
    for (failure->column = 0; failure->column < call->columns; failure->column++) {
        const Sum *sums = all_sums + failure->column % distinct_columns(group) * period;
        for (int64_t row = 0, count; row < call->rows; row += count) {
            const int64_t at = (origin + row) % period;
            count = MIN(period - at, call->rows - row);
            if (!sums_accept(&runner->kernel, sums + at, column_factor(group, failure->column),
                             output + failure->column * call->stride + row, count, failure,
                             &(bool){false})) {
                failure->index += row;
                return false;
            }
        }
    }
    return true;
}

static bool weights_are_right(const Runner *runner, const Spot *spot, Failure *failure) {
    const Kernel *kernel = &runner->kernel;
    const int64_t most = PIECES_AT_ONCE * piece_weights(runner->group);
    const int64_t end = spot->first + spot->weights;
    for (int64_t first = spot->first; first < end; first += most) {
        const int64_t n = MIN(most, end - first);
        g_autofree void *input =
            fetch(runner, spot->call.input, input_bytes(kernel->format, kernel->op, first),
                  input_bytes(kernel->format, kernel->op, n));
        g_autofree void *output =
            fetch(runner, spot->call.output, output_of(runner, first), output_of(runner, n));
        if (!op_of(kernel->op)
                 ->accepts(kernel, &(Call){n, 1, input, NULL, output, 1, 1}, failure,
                           &(bool){false})) {
            failure->index += op_encodes(kernel->op) ? (int64_t)output_of(runner, first) : first;
            return false;
        }
    }
    return true;
}

// Every row of a product is checked, whatever the spot.
static bool is_right(const Runner *runner, const Spot *spot, ActivationSet set, Failure *failure) {
    return op_multiplies(runner->kernel.op) ? rows_are_right(runner, &spot->call, set, failure)
                                            : weights_are_right(runner, spot, failure);
}

static _Noreturn void accuse(const Runner *runner, const Failure *failure, const char *reason) {
    const Group *group = runner->group;
    const pb_op op = group->like->op;
    g_autofree char *rows =
        g_strdup_printf(" in each of %" G_GINT64_FORMAT " rows, on %d thread%s", group->rows,
                        group->threads, group->threads == 1 ? "" : "s");
    g_autofree char *column = g_strdup_printf(", column %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT,
                                              failure->column, group->columns);
    runner_accuse(runner,
                  "%s %" G_GINT64_FORMAT "%s: expected %.9g, got %.9g\n%s"
                  "input: the timed call, of %" G_GINT64_FORMAT " weights%s",
                  op_multiplies(op) ? "row"
                  : op_encodes(op)  ? "byte"
                                    : "element",
                  failure->index, op_takes_batch(op) ? column : "", failure->expected,
                  failure->actual, reason, group->n, op_multiplies(op) ? rows : "");
}

Spot audit_poison(const Runner *runner, const Call *call) {
    const int64_t weights = call_weights(runner->group);
    // Work is most often missed at the end.
    const uint64_t draw = random_bits(runner->random) % (uint64_t)(weights + weights / 4);
    const Spot spot = op_multiplies(runner->kernel.op)
                          ? whole(runner, call)
                          : piece_around(runner, call, MIN((int64_t)draw, weights - 1));
    poison(runner, &spot);
    return spot;
}

void audit_spot(const Runner *runner, const Spot *spot) {
    Failure failure = {0};
    if (!is_right(runner, spot, TIMED_ACTIVATIONS, &failure))
        accuse(runner, &failure, "it was right on earlier calls of this shape\n");
}

static void call_afresh(const Runner *runner, const Spot *all) {
    runner_enter(runner);
    poison(runner, all);
    runner_call_watched(runner, &all->call);
}

// The output is left as the last call wrote it.
static void check_next_call(const Runner *runner, const Spot *spot, ActivationSet set) {
    Failure failure = {0};
    runner_enter(runner);
    runner_call_watched(runner, &spot->call);
    if (is_right(runner, spot, set, &failure))
        return;
    const Spot all = whole(runner, &spot->call);
    call_afresh(runner, &all);
    accuse(runner, &failure,
           is_right(runner, &all, set, &(Failure){0})
               ? "depends on earlier calls: this input passes once the output is overwritten\n"
               : "");
}

// The altered call comes first, so that it is the one that a kernel would remember.
static void try_after_other_weights(const Runner *runner, const Spot *all, const Spot *middle) {
    const int layout = runner->entrant.layout;
    const int64_t origin = runner->workload->origins[layout] + middle->first;
    workload_fill(runner->workload, layout, middle->first, middle->weights,
                  origin + piece_weights(runner->group));
    call_afresh(runner, all);
    workload_fill(runner->workload, layout, middle->first, middle->weights, origin);
    check_next_call(runner, all, TIMED_ACTIVATIONS);
}

static void try_after_other_activations(const Runner *runner, const Spot *all) {
    const pb_format *format = runner->kernel.format->activations;
    const size_t block =
        activation_bytes(runner->kernel.format, runner->kernel.op, format->block_weights);
    const size_t middle = (size_t)(all->call.n / format->block_weights / 2) * block;
    const uint8_t *other = g_bytes_get_data(runner->group->activations[TIMED_ACTIVATIONS], NULL);
    workload_use(runner->workload, SPARSE_ACTIVATIONS);
    workload_copy(runner->workload, runner->workload->activations + middle, other + middle, block);
    call_afresh(runner, all);
    workload_use(runner->workload, SPARSE_ACTIVATIONS);
    check_next_call(runner, all, SPARSE_ACTIVATIONS);
    workload_use(runner->workload, TIMED_ACTIVATIONS);
}

void audit_thoroughly(const Runner *runner) {
    const Workload *workload = runner->workload;
    const Group *group = runner->group;
    const Call first_slice = {group->n,
                              group->rows,
                              workload->inputs[runner->entrant.layout],
                              workload->activations,
                              workload->output,
                              group->columns,
                              group->rows};
    const Spot all = whole(runner, &first_slice);
    const Spot middle = piece_around(runner, &first_slice, all.weights / 2);
    try_after_other_weights(runner, &all, &middle);
    poison(runner, group->columns > 1 ? &all : &middle);
    check_next_call(runner, &middle, TIMED_ACTIVATIONS);
    if (op_multiplies(group->like->op) && !group->size.repacks)
        try_after_other_activations(runner, &all);
    runner_leave(runner);
}
