#include "measure/values.h"

#include "inputs/generate.h"
#include "ops/foreign.h"
#include "ops/sums.h"
#include "platform/clock.h"
#include "platform/process.h"

#include <math.h>
#include <reference.h>

// A predictor can learn about 30,000 branches, and a kernel may have just one in each block.
enum { UNLEARNABLE_BLOCKS = 1 << 16, FEWEST_WEIGHTS = 1 << 20, MOST_MODEL_WEIGHTS = 1 << 24 };
enum { WHOLE_BLOCKS = 1280, CACHED_WEIGHTS = 1 << 18, HANG_SECONDS = 30 };

// The same for each format of a family, since all of ours divide it.
static int64_t whole_blocks(const Group *group) {
    return round_up_to_blocks(group->like->format, WHOLE_BLOCKS);
}

int64_t piece_weights(const Group *group) {
    const pb_op op = group->like->op;
    return op_takes_matrix(op) ? group->n * group->tile_rows
           : op_multiplies(op) ? group->n
                               : whole_blocks(group);
}

int64_t call_stride(const Group *group) {
    const int64_t piece = piece_weights(group);
    return (call_weights(group) + piece - 1) / piece * piece;
}

// Whole tiles for a dot too, so that it shares a gemv's values.
static int64_t round_up_to_tiles(const Group *group, int64_t weights) {
    const int64_t step =
        op_multiplies(group->like->op) ? group->n * group->tile_rows : whole_blocks(group);
    return (weights + step - 1) / step * step;
}

static int64_t pattern_weights(const Group *group) {
    const Tensor *tensor = group->size.tensor;
    const int64_t own = tensor ? MIN(tensor->rows * tensor->row_weights, MOST_MODEL_WEIGHTS) : 0;
    const int64_t blocks = UNLEARNABLE_BLOCKS * (int64_t)group->like->format->block_weights;
    return round_up_to_tiles(group, MAX(MAX(blocks, FEWEST_WEIGHTS), own));
}

// Formats of one family get the same values. A short tensor goes on with its blocks in any order.
static uint8_t *make_blocks(const Tensor *tensor, const pb_format *format, int64_t n,
                            Random *random) {
    uint8_t *blocks = g_malloc(pb_packed_bytes(format, n));
    if (!tensor) {
        generate_blocks(random, format, blocks, n);
        return blocks;
    }
    const int64_t stored = MIN(tensor->rows * tensor->row_weights, n);
    const size_t size = (size_t)format->block_bytes, own = pb_packed_bytes(format, stored);
    transcode(tensor->format, tensor->blocks, format, blocks, stored);
    for (size_t at = own; at < pb_packed_bytes(format, n); at += size)
        memcpy(blocks + at, blocks + random_bits(random) % (own / size) * size, size);
    return blocks;
}

static GBytes *make_input(const Group *group, const Kernel *like, uint64_t seed) {
    const int64_t n = group->pattern_weights;
    const size_t bytes = input_bytes(like->format, like->op, n);
    const Tensor *tensor = group->size.tensor;
    Random random = random_new(seed, 2);
    if (!op_encodes(like->op))
        return g_bytes_new_take(make_blocks(tensor, like->format, n, &random), bytes);
    void *values = g_malloc(bytes);
    if (tensor) {
        g_autofree uint8_t *blocks = make_blocks(tensor, like->format, n, &random);
        format_to_floats(like->format, blocks, values, n);
    } else {
        generate_input(&random, like->format, like->op, values, n);
    }
    return g_bytes_new_take(values, bytes);
}

// One nonzero value to a block. The rounding allowed grows with the square of their number, so a
// long row has them only near its ends and here and there.
static void thin_out(const pb_format *format, uint8_t *blocks, int count, Random *random) {
    enum { AT_EACH_END = 32, IN_BETWEEN = 448 };
    for (int i = 0; i < count; i++) {
        int8_t values[MOST_BLOCK_WEIGHTS] = {0};
        if (MIN(i, count - 1 - i) < AT_EACH_END || random_between(random, 1, count) <= IN_BETWEEN)
            values[random_between(random, 0, format->block_weights - 1)] =
                (int8_t)random_between(random, 100, 127);
        uint8_t *block = blocks + (ptrdiff_t)i * format->block_bytes;
        activations_write(format, values,
                          format_is_foreign(format) ? 0x1p-7f : pb_get_scale(format, block), block);
    }
}

int64_t distinct_columns(const Group *group) {
    return MIN(group->columns, 3);
}

float column_factor(const Group *group, int64_t column) {
    const int64_t round = column / distinct_columns(group);
    return ldexpf(round / 7 % 2 ? -1 : 1, (int)(round % 7));
}

// A kernel with its own quantiser needs plainer activations, so then every kernel gets those.
static const Kernel *most_demanding(const Group *group) {
    for (guint i = 0; i < group->entrants->len; i++)
        if (group_entrant(group, i)->kernel && group_entrant(group, i)->kernel->has_own_quantiser)
            return group_entrant(group, i)->kernel;
    return group->like;
}

static GBytes *make_batch(const Group *group, uint8_t *blocks) {
    const int64_t n = group->n, distinct = distinct_columns(group);
    float *y = g_malloc(call_activation_bytes(group));
    op_of(group->like->op)->to_floats(most_demanding(group), blocks, n, distinct, y);
    for (int64_t c = distinct; c < group->columns; c++) {
        const float factor = column_factor(group, c), *original = y + c % distinct * n;
        for (int64_t i = 0; i < n; i++)
            y[c * n + i] = original[i] * factor;
    }
    return g_bytes_new_take(y, call_activation_bytes(group));
}

static void make_activations(Group *group, ActivationSet set, uint64_t seed) {
    const pb_format *format = group->like->format->activations;
    const size_t column =
        quantised_activation_bytes(group->like->format, group->like->op, group->n);
    const size_t bytes = column * (size_t)distinct_columns(group);
    uint8_t *blocks = g_malloc(bytes);
    Random random = random_new(seed, 3 + set);
    for (size_t at = 0; at < bytes; at += column) {
        generate_blocks(&random, format, blocks + at, group->n);
        if (set == SPARSE_ACTIVATIONS)
            thin_out(format, blocks + at, (int)(group->n / format->block_weights), &random);
    }
    group->quantised[set] = g_bytes_new_take(blocks, bytes);
    group->activations[set] = op_takes_batch(group->like->op) ? make_batch(group, blocks)
                                                              : g_bytes_ref(group->quantised[set]);
}

static GBytes *make_sums(const Group *group, const Layout *layout, const uint8_t *column) {
    const Call call = {.n = group->n,
                       .rows = group->pattern_weights / group->n,
                       .input = g_bytes_get_data(layout->stored, NULL),
                       .activations = column};
    Sum *sums = g_new(Sum, (size_t)call.rows);
    oracle_sums(layout->like->format, &call, sums);
    return g_bytes_new_take(sums, (size_t)call.rows * sizeof *sums);
}

typedef struct {
    const Group *group;
    const Layout *layout;
    double ns_per_weight; // 0 until all is done
    _Alignas(64) uint8_t repacked[];
} Repacking;

// The time is that of a part that fits in cache. The fastest of three has no page faults.
static void repack_pattern(void *context, int unused) {
    (void)unused;
    Repacking *job = context;
    const int64_t n = job->group->n, all = job->group->pattern_weights;
    const int64_t part = MIN(round_up_to_tiles(job->group, CACHED_WEIGHTS), all);
    pb_repack_fn *repack = job->layout->like->repack;
    const void *stored = g_bytes_get_data(job->layout->stored, NULL);
    watchdog_wind(HANG_SECONDS);
    double fastest = INFINITY;
    for (int attempt = 0; attempt < 3; attempt++) {
        const int64_t start = clock_ns();
        repack(n, part / n, stored, job->repacked);
        fastest = fmin(fastest, (double)MAX(clock_ns() - start, 1));
    }
    repack(n, all / n, stored, job->repacked);
    job->ns_per_weight = fastest / (double)part;
}

// A copy of the Repacking, or NULL. No kernel's code runs in this process.
static GBytes *make_repacking(const Group *group, int index) {
    const size_t bytes = sizeof(Repacking) + layout_bytes(group, index, group->pattern_weights);
    Repacking *job = shared_new(bytes);
    job->group = group;
    job->layout = group_layout(group, index);
    process_wait(process_start(repack_pattern, job, 0));
    GBytes *copy = job->ns_per_weight > 0 ? g_bytes_new(job, bytes) : NULL;
    shared_free(job, bytes);
    return copy;
}

GHashTable *values_made_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

// A new reference to what `make` gives. It runs only the first time for the key that is printed.
#define ONCE(made, make, ...)                                                                      \
    ({                                                                                             \
        g_autofree char *key = g_strdup_printf(__VA_ARGS__);                                       \
        GBytes *found = g_hash_table_lookup(made, key);                                            \
        if (!found && (found = (make)))                                                            \
            g_hash_table_insert(made, g_steal_pointer(&key), found);                               \
        found ? g_bytes_ref(found) : NULL;                                                         \
    })

static bool prepare_repack(Group *group, int index, GHashTable *made) {
    Layout *layout = group_layout(group, index);
    g_autoptr(GBytes) job =
        ONCE(made, make_repacking(group, index), "repack %p %p %" G_GINT64_FORMAT,
             (void *)layout->like->repack, (void *)layout->stored, group->n);
    if (!job)
        return false;
    layout->pattern =
        g_bytes_new_from_bytes(job, sizeof(Repacking), g_bytes_get_size(job) - sizeof(Repacking));
    double ns_per_weight;
    memcpy(&ns_per_weight,
           (const char *)g_bytes_get_data(job, NULL) + offsetof(Repacking, ns_per_weight),
           sizeof ns_per_weight);
    for (guint i = 0; i < group->entrants->len; i++)
        if (group_entrant(group, i)->kernel && group_entrant(group, i)->layout == index)
            group_entrant(group, i)->repack_ns_per_weight = ns_per_weight;
    return true;
}

static const Layout *prepare_inputs(Group *group, uint64_t seed, GHashTable *made) {
    for (ActivationSet set = 0; set < ACTIVATION_SETS; set++)
        make_activations(group, set, seed);
    for (int i = 0; i < (int)group->layouts->len; i++) {
        Layout *layout = group_layout(group, i);
        const Kernel *like = layout->like;
        const bool any_floats = op_of(like->op)->input == FLOATS && !group->size.tensor;
        layout->stored =
            ONCE(made, make_input(group, like, seed), "input %p %d %p %" G_GINT64_FORMAT,
                 any_floats ? NULL : (const void *)like->format, op_encodes(like->op),
                 (const void *)group->size.tensor, group->pattern_weights);
        if (!layout->repacked)
            layout->pattern = g_bytes_ref(layout->stored);
        else if (!prepare_repack(group, i, made))
            return layout;
    }
    return NULL;
}

// Groups that differ only in their size or their batch have the same columns, and share the work.
static GBytes *sums_of(const Group *group, const Layout *layout, ActivationSet set,
                       GHashTable *made) {
    GByteArray *all = g_byte_array_new();
    const size_t bytes = pb_packed_bytes(layout->like->format->activations, group->n);
    const uint8_t *column = g_bytes_get_data(group->quantised[set], NULL);
    for (int64_t c = 0; c < distinct_columns(group); c++, column += bytes) {
        g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, column, bytes);
        g_autoptr(GBytes) sums = ONCE(made, make_sums(group, layout, column), "sums %p %s",
                                      (void *)layout->stored, digest);
        g_byte_array_append(all, g_bytes_get_data(sums, NULL), (guint)g_bytes_get_size(sums));
    }
    return g_byte_array_free_to_bytes(all);
}

const Layout *values_prepare(Group *group, uint64_t seed, GHashTable *made) {
    group->pattern_weights = pattern_weights(group);
    const Layout *failed = prepare_inputs(group, seed, made);
    for (int i = 0; !failed && op_multiplies(group->like->op) && i < (int)group->layouts->len; i++)
        for (ActivationSet set = 0; set < ACTIVATION_SETS; set++)
            group_layout(group, i)->sums[set] = sums_of(group, group_layout(group, i), set, made);
    return failed;
}

void values_prepare_one_call(Group *group) {
    g_autoptr(GHashTable) made = values_made_new();
    group->pattern_weights = round_up_to_tiles(group, call_weights(group));
    prepare_inputs(group, 1, made);
}
