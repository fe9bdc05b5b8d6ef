#include "gate/coverage.h"

enum { SHORT_ROW = 256, SHORT_ROWS = PB_MAX_TILE_ROWS };

static bool adds_two_threads(const Coverage *coverage) {
    return !coverage->chosen && coverage->conditions->threads == 1 && coverage->cpus > 1;
}

// One column is a gemv. Fifteen take each of a kernel's narrow loops, and 72 its wide one, as a
// prompt does.
static GArray *batch_sizes(const Coverage *coverage) {
    static const int64_t usual_columns[] = {1, 15, 72, 0};
    const int64_t *columns = coverage->chosen_columns ? coverage->chosen_columns : usual_columns;
    if (coverage->chosen)
        return sizes_with_columns(coverage->chosen, columns);
    g_autoptr(GArray) shape = sizes_of_shape(SHORT_ROWS, coverage->conditions->row_weights);
    GArray *sizes = sizes_with_columns(shape, columns);
    g_autoptr(GArray) others = sizes_parse("dram", &coverage->conditions->caches);
    g_autoptr(GArray) short_rows = sizes_of_shape(SHORT_ROWS, SHORT_ROW);
    g_array_append_vals(others, short_rows->data, 1);
    if (adds_two_threads(coverage))
        g_array_append_vals(others,
                            &(Size){"2 threads", .rows = 2 * (int64_t)SHORT_ROWS, .threads = 2}, 1);
    g_autoptr(GArray) narrow = sizes_with_columns(others, (const int64_t[]){2, 0});
    return g_array_append_vals(sizes, narrow->data, narrow->len);
}

// At 512 columns this shape is the smallest that is timed once in each process.
static GArray *sizes_for_ggml(const Coverage *coverage, pb_op op) {
    enum { ROWS = 512 };
    const Conditions *conditions = coverage->conditions;
    g_autoptr(GArray) sizes = coverage->chosen ? g_array_copy((GArray *)(uintptr_t)coverage->chosen)
                              : op_takes_batch(op) ? sizes_of_shape(ROWS, conditions->row_weights)
                                                   : sizes_parse("l1", &conditions->caches);
    return op_takes_batch(op) ? sizes_with_columns(sizes, conditions->columns)
                              : g_steal_pointer(&sizes);
}

GArray *coverage_sizes(const Coverage *coverage, const KernelPair *pair) {
    const Conditions *conditions = coverage->conditions;
    const pb_op op = pair->new->op;
    if (coverage->of_ggml)
        return sizes_for_ggml(coverage, op);
    if (pair->of_repacks) {
        const Size repack = {
            "repack", .rows = MAX(kernel_split_rows(pair->old), kernel_split_rows(pair->new)),
            .row_weights = conditions->row_weights, .repacks = true};
        return g_array_append_val(g_array_new(false, false, sizeof(Size)), repack);
    }
    if (op_takes_batch(op))
        return batch_sizes(coverage);
    if (coverage->chosen)
        return g_array_copy((GArray *)(uintptr_t)coverage->chosen);
    GArray *sizes = sizes_parse("l1,l2,dram", &conditions->caches);
    g_autoptr(GArray) short_rows = sizes_of_shape(op_multiplies(op) ? SHORT_ROWS : 1, SHORT_ROW);
    g_array_append_vals(sizes, short_rows->data, 1);
    if (op_takes_matrix(op) && adds_two_threads(coverage))
        g_array_append_vals(
            sizes, &(Size){"2 threads", conditions->caches.l2, .named = true, .threads = 2}, 1);
    return sizes;
}

char *coverage_gaps(const Coverage *coverage, guint unchecked) {
    if (coverage->of_ggml)
        return g_strdup("Not covered: other sizes, thread counts and CPUs.");
    GString *gaps = g_string_new("Not covered: ");
    if (unchecked)
        g_string_append_printf(gaps, "%u kernel%s that cannot run here, ", unchecked,
                               unchecked == 1 ? "" : "s");
    g_string_append(gaps, "CUDA, packbench.h's checks, ");
    if (!adds_two_threads(coverage) && coverage->conditions->threads == 1)
        g_string_append(gaps, "threads, ");
    g_string_append(gaps, coverage->chosen ? "other sizes." : "l3.");
    return g_string_free(gaps, false);
}
