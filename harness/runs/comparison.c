#include "runs/comparison.h"

#include "platform/fail.h"

#include <math.h>
#include <stdbool.h>

Comparison *comparison_new(double threshold) {
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){.changes = g_array_new(false, false, sizeof(Change)),
                               .threshold = threshold,
                               .common_change = NAN,
                               .visible_in_half = NAN,
                               .visible_in_most = NAN};
    return comparison;
}

void comparison_free(Comparison *comparison) {
    g_array_unref(comparison->changes);
    g_free(comparison->gaps);
    g_free(comparison->doubt);
    g_free(comparison->scope);
    json_decref(comparison->facts);
    g_free(comparison);
}

Change *comparison_add_untimed(Comparison *comparison, const char *kernel, Fate fate,
                               const char *detail) {
    const Change change = {g_intern_string(kernel),
                           NULL,
                           g_intern_string(detail),
                           NAN,
                           NAN,
                           NAN,
                           NAN,
                           NAN,
                           fate,
                           NULL};
    g_array_append_val(comparison->changes, change);
    return &g_array_index(comparison->changes, Change, comparison->changes->len - 1);
}

static int worst_first(const void *a, const void *b) {
    const Change *left = a, *right = b;
    if (left->fate != right->fate)
        return (int)left->fate - (int)right->fate;
    // The largest gain leads those that are faster, and what was not timed comes last.
    const double sign = left->fate == FASTER ? -1 : 1;
    const double first = fmax(sign * left->change, -INFINITY),
                 second = fmax(sign * right->change, -INFINITY);
    return first != second ? (first < second) - (first > second)
                           : strcmp(left->kernel, right->kernel);
}

void comparison_sort(Comparison *comparison) {
    g_array_sort(comparison->changes, worst_first);
}

guint comparison_count(const Comparison *comparison, Fate fate) {
    guint count = 0;
    for (guint i = 0; i < comparison->changes->len; i++)
        count += g_array_index(comparison->changes, Change, i).fate == fate;
    return count;
}

int comparison_status(const Comparison *comparison) {
    if (comparison_count(comparison, NOW_WRONG))
        return EXIT_WRONG_KERNEL;
    if (comparison_count(comparison, VANISHED) || comparison_count(comparison, SLOWER))
        return EXIT_REGRESSION;
    return comparison_count(comparison, UNSURE) || comparison->doubt ? EXIT_CANNOT_TELL : 0;
}

const char *fate_name(Fate fate) {
    static const char *const names[FATE_COUNT] = {
        "wrong", "vanished", "slower", "unsure", "same", "faster", "was wrong", "left out", "new"};
    return names[fate];
}
