#include "disassembly/hot_loops.h"

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// How many times the trace went round the outermost loop.
static int64_t count_passes(const Listing *listing) {
    int64_t passes = listing->trace ? listing->trace->weights : 1;
    for (guint i = 0; i < listing->instructions->len; i++)
        passes = common_divisor(passes, listing_runs(listing, i));
    return passes;
}

static GPtrArray *lines_of(const Listing *listing) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const int64_t passes = count_passes(listing);
    for (guint i = 0; i < listing->instructions->len; i++) {
        const int64_t runs = listing_runs(listing, i) / passes;
        const char *text = listing_at(listing, i)->text;
        if (listing_is_hot(listing, i))
            g_ptr_array_add(lines,
                            runs > 1 ? g_strdup_printf("%ldx %s", runs, text) : g_strdup(text));
    }
    const Trace *trace = listing->trace;
    char *const head[] = {
        listing->architecture ? g_strdup_printf("%u instructions in the whole kernel, for sm_%d",
                                                lines->len, listing->architecture)
                              : g_strdup_printf("%u instructions in the %s loop", lines->len,
                                                trace ? "hot" : "likeliest"),
        trace ? g_strdup_printf("%ld run for %ld weights: %.3f each", trace->instructions / passes,
                                trace->weights / passes, instructions_per_weight(trace))
              : g_strdup("not run, so not counted"),
        NULL};
    for (int i = 0; i < (int)G_N_ELEMENTS(head); i++)
        g_ptr_array_insert(lines, i, head[i]);
    return lines;
}

void print_hot_loops(const Listing *left, const Listing *right, Style style, FILE *out) {
    g_autoptr(GPtrArray) first = lines_of(left), second = right ? lines_of(right) : NULL;
    g_autoptr(Table) table = table_new(left->kernel->name);
    if (right)
        table_add_column(table, right->kernel->name);
    for (guint i = 0; i < first->len || (right && i < second->len); i++) {
        table_text(table, i < first->len ? first->pdata[i] : NULL);
        if (right)
            table_text(table, i < second->len ? second->pdata[i] : NULL);
    }
    table_print(table, style, out);
}
