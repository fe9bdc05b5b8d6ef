#include "runs/drift.h"

#include "runs/statistics.h"
#include "sources/ggml.h"
#include "sources/user.h"

#include <math.h>

// With fewer, the median follows the kernel that changed.
enum { FEWEST_KERNELS = 3 };

// The least allowance for drift, and how many times the rows' median deviation it is beyond that.
static const double least_allowance = 0.08, deviations = 6;
// Runs that could hide this slowdown in most rows, and twice the threshold too, say nothing.
static const double worth_seeing = 0.3;

static char *describe_cpu(const Run *run) {
    const json_t *caches = json_object_get(run->facts, "caches");
    return g_strdup_printf("%s (%s; L1 %" JSON_INTEGER_FORMAT " KiB, L2 %" JSON_INTEGER_FORMAT
                           " KiB, L3 %" JSON_INTEGER_FORMAT " KiB)",
                           run_fact(run, "cpu", "name"), run_fact(run, "cpu", "features"),
                           json_integer_value(json_object_get(caches, "l1")) >> 10,
                           json_integer_value(json_object_get(caches, "l2")) >> 10,
                           json_integer_value(json_object_get(caches, "l3")) >> 10);
}

// A virtual machine may give several generations one name, so features and caches count too.
char *runs_differ(const Run *a, const Run *b) {
    g_autofree char *first = describe_cpu(a), *second = describe_cpu(b);
    if (strcmp(first, second) != 0)
        return g_strdup_printf("they are from different CPUs: %s and %s", first, second);
    const char *gpus[] = {run_fact(a, "gpu", "name"), run_fact(b, "gpu", "name")};
    if (gpus[0] && gpus[1] && strcmp(gpus[0], gpus[1]) != 0)
        return g_strdup_printf("they are from different GPUs: %s and %s", gpus[0], gpus[1]);
    return NULL;
}

static gboolean same_work(const void *a, const void *b) {
    const Row *left = a, *right = b;
    return row_equal(a, b) && left->threads == right->threads &&
           left->row_weights == right->row_weights;
}

typedef struct {
    const Row *old, *new;
    const char *size; // with the columns of a batch
    double shift;     // the logarithm of the new time over the old
} Match;

static GArray *match_rows(const Run *old, const Run *new) {
    g_autoptr(GHashTable) index = g_hash_table_new(row_hash, same_work);
    for (guint i = 0; i < old->rows->len; i++)
        g_hash_table_add(index, &g_array_index(old->rows, Row, i));
    GArray *matches = g_array_new(false, false, sizeof(Match));
    if (json_integer_value(json_object_get(old->facts, "offset")) !=
        json_integer_value(json_object_get(new->facts, "offset")))
        return matches;
    for (Rows rows = run_rows(new); rows.begin < rows.end; rows.begin++) {
        const Row *row = rows.begin, *before = g_hash_table_lookup(index, row);
        if (before)
            g_array_append_vals(matches,
                                &(Match){before, row, row_size_title(row),
                                         log(before->gweights_per_s / row->gweights_per_s)},
                                1);
    }
    return matches;
}

static bool was_wrong(const Run *run, const char *kernel) {
    const json_t *wrong = json_object_get(run->facts, "wrong_kernels");
    for (size_t i = 0; i < json_array_size(wrong); i++)
        if (g_strcmp0(json_string_value(json_array_get(wrong, i)), kernel) == 0)
            return true;
    return false;
}

static bool chose_baseline(const Run *run) {
    return json_object_get(run->facts, "baseline") ||
           json_object_get(json_object_get(run->facts, "sources"), GGML_VARIANT);
}

bool is_spared(const Run *old, const Run *new, const char *kernel) {
    bool has_op = false;
    for (Rows rows = run_rows(old); rows.begin < rows.end; rows.begin++) {
        const Row *row = rows.begin;
        if (row->kernel != kernel || !row_is_scalar(row) || !row_is_batch(row))
            continue;
        for (Rows rest = run_rows(new), group; take_group(&rest, &group);) {
            if (group.begin->family != row->family || group.begin->op != row->op)
                continue;
            if (group.begin->size == row->size && group.begin->columns <= row->columns)
                return false;
            has_op = true;
        }
    }
    return has_op;
}

// Whether options explain why the new run lacks an old row's kernel: it was not given this outside
// kernel, its batches were too large, or it had another baseline by choice, and a baseline is timed
// whether selected or not.
static bool is_left_out(const Run *old, const Run *new, const Row *row) {
    if (row_is_ggml(row) || strcmp(row->isa, USER_ISA) == 0 || is_spared(old, new, row->kernel))
        return true;
    if (row->kernel != row->baseline || (!chose_baseline(old) && !chose_baseline(new)))
        return false;
    for (Rows rows = run_rows(new); rows.begin < rows.end; rows.begin++)
        if (rows.begin->family == row->family && rows.begin->op == row->op)
            return rows.begin->baseline != row->baseline;
    return false;
}

static void add_absentees(Comparison *comparison, const Run *old, const Run *new) {
    g_autoptr(GHashTable) in_old = run_kernels(old), in_new = run_kernels(new);
    for (Rows rows = run_rows(old); rows.begin < rows.end; rows.begin++) {
        const char *kernel = rows.begin->kernel;
        if (g_hash_table_add(in_new, (void *)(uintptr_t)kernel) && !was_wrong(new, kernel))
            comparison_add_untimed(comparison, kernel,
                                   is_left_out(old, new, rows.begin) ? LEFT_OUT : VANISHED, NULL);
    }
    for (Rows rows = run_rows(new); rows.begin < rows.end; rows.begin++) {
        const char *kernel = rows.begin->kernel;
        if (g_hash_table_add(in_old, (void *)(uintptr_t)kernel))
            comparison_add_untimed(comparison, kernel, was_wrong(old, kernel) ? WAS_WRONG : ADDED,
                                   NULL);
    }
}

// How far the rows of one size typically stray from the common change. Memory drifts by more than
// the core does, so each size has its own.
static double deviation_at(const GArray *matches, const char *size, double common) {
    g_autofree double *distances = g_new(double, matches->len);
    size_t count = 0;
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        if (!size || match->size == size)
            distances[count++] = fabs(match->shift - common);
    }
    return count < FEWEST_KERNELS && size ? deviation_at(matches, NULL, common)
                                          : median(distances, count);
}

static double spread_within_run(const Row *row) {
    return log(row->speedup_hi / row->speedup_lo) / 2;
}

// The ceiling is the same code in both runs, so what moved it is the machine.
static double ceiling_shift(const Match *match) {
    return log(match->old->ceiling_gweights_per_s / match->new->ceiling_gweights_per_s);
}

static double ceiling_drift(const Match *match, double common) {
    const double shift = ceiling_shift(match);
    const double share = fmin(fmax(match->old->ceiling_share, match->new->ceiling_share), 1);
    return isnan(shift * share) ? 0 : fabs(shift - common) * share;
}

// To accuse one of hundreds of rows takes the whole allowance. To clear one takes half of it, which
// is about a 95% interval, and is the interval that is shown.
static Change judge(const Match *match, double common, double allowance, double threshold) {
    const double shift = match->shift - common, limit = log1p(threshold);
    return (Change){.kernel = match->new->kernel,
                    .size = match->size,
                    .row = match->new,
                    .before = 1 / match->old->gweights_per_s,
                    .after = 1 / match->new->gweights_per_s,
                    .change = expm1(shift),
                    .low = expm1(shift - allowance / 2),
                    .high = expm1(shift + allowance / 2),
                    .fate = shift - allowance > limit       ? SLOWER
                            : -shift - allowance > limit    ? FASTER
                            : shift + allowance / 2 > limit ? UNSURE
                                                            : SAME};
}

// How much of the common change the bare loops did not share, and so the machine does not explain.
static double unexplained_change(const GArray *matches) {
    g_autofree double *values = g_new(double, matches->len);
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        const double of_ceiling = ceiling_shift(match);
        values[i] = match->shift - (isnan(of_ceiling) ? 0 : of_ceiling);
    }
    return expm1(median(values, matches->len));
}

static void judge_matches(Comparison *comparison, const GArray *matches) {
    const guint count = matches->len;
    g_autofree double *values = g_new(double, count);
    for (guint i = 0; i < count; i++)
        values[i] = g_array_index(matches, Match, i).shift;
    const double common = median(values, count);

    g_autoptr(GHashTable) by_size = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < count; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        void *size = (void *)(uintptr_t)match->size;
        if (!g_hash_table_contains(by_size, size))
            g_hash_table_insert(
                by_size, size,
                g_memdup2(&(double){deviation_at(matches, size, common)}, sizeof(double)));
        const double deviation = *(const double *)g_hash_table_lookup(by_size, size);
        const double own =
            fmax(hypot(spread_within_run(match->old), spread_within_run(match->new)), 0);
        const double allowance = hypot(fmax(least_allowance, deviations * deviation), own) +
                                 ceiling_drift(match, common);
        const Change change = judge(match, common, allowance, comparison->threshold);
        g_array_append_val(comparison->changes, change);
        values[i] = expm1(allowance + log1p(comparison->threshold));
    }
    comparison->common_change = expm1(common);
    comparison->visible_in_half = median(values, count);
    comparison->visible_in_most = values[(count * 9 - 1) / 10];
    if (comparison->visible_in_half > fmax(worth_seeing, 2 * comparison->threshold))
        comparison->doubt = g_strdup("The kernels moved too differently between these runs to tell "
                                     "a change from noise. Compare the builds instead.");
    else if (unexplained_change(matches) > comparison->threshold)
        comparison->doubt =
            g_strdup_printf("Most kernels slowed by %.0f%% more than the bare loops did, which may "
                            "be a slowdown that they share. Compare the builds instead.",
                            100 * unexplained_change(matches));
}

// Lists the old rows that the new run timed only in another way. Returns how many kernels have a
// match.
static guint add_unmatched(Comparison *comparison, const Run *old, const Run *new,
                           const GArray *matches) {
    g_autoptr(GHashTable) rows_matched = g_hash_table_new(NULL, NULL),
                          kernels_matched = g_hash_table_new(NULL, NULL), in_new = run_kernels(new);
    for (guint i = 0; i < matches->len; i++) {
        const Row *row = g_array_index(matches, Match, i).old;
        g_hash_table_add(rows_matched, (void *)(uintptr_t)row);
        g_hash_table_add(kernels_matched, (void *)(uintptr_t)row->kernel);
    }
    for (Rows rows = run_rows(old); rows.begin < rows.end; rows.begin++) {
        const Row *row = rows.begin;
        if (g_hash_table_contains(rows_matched, row) || !g_hash_table_contains(in_new, row->kernel))
            continue;
        const bool is_judged = g_hash_table_contains(kernels_matched, row->kernel);
        comparison_add_untimed(comparison, row->kernel, is_judged ? LEFT_OUT : UNSURE,
                               is_judged           ? NULL
                               : row_is_batch(row) ? "other size, columns, row, threads or offset"
                                                   : "other size, row, threads or offset")
            ->size = row_size_title(row);
    }
    return g_hash_table_size(kernels_matched);
}

Comparison *compare_runs(const Run *old, const Run *new, double threshold) {
    Comparison *comparison = comparison_new(threshold);
    const json_t *wrong = json_object_get(new->facts, "wrong_kernels");
    for (size_t i = 0; i < json_array_size(wrong); i++)
        comparison_add_untimed(comparison, json_string_value(json_array_get(wrong, i)), NOW_WRONG,
                               NULL);
    add_absentees(comparison, old, new);

    g_autoptr(GArray) matches = match_rows(old, new);
    const guint shared = add_unmatched(comparison, old, new, matches);
    if (shared >= FEWEST_KERNELS)
        judge_matches(comparison, matches);
    else
        comparison->doubt = g_strdup_printf(
            "The runs share %u kernel%s at the same size, columns, row length, threads and offset. "
            "It takes %d to tell a kernel's change from the machine's. Compare the builds instead.",
            shared, shared == 1 ? "" : "s", FEWEST_KERNELS);
    comparison_sort(comparison);
    return comparison;
}
