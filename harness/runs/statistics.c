#include "runs/statistics.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double median(double *values, size_t count) {
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

// The sign test: how many of the lowest and of the highest values may be left out while the rest
// still bracket the true median 95 times in 100. It assumes nothing about their distribution.
static size_t values_to_trim(size_t count) {
    double exactly = ldexp(1, -(int)count), at_most = exactly;
    size_t trimmed = 0;
    for (;; trimmed++) {
        exactly *= (double)(count - trimmed) / (double)(trimmed + 1);
        at_most += exactly;
        if (2 * at_most > 0.05)
            return trimmed;
    }
}

Estimate estimate_by_process(const double *values, const int *processes, size_t count) {
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    g_autofree double *medians = g_new(double, count);
    size_t found = 0;
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end == count || processes[end] != processes[start]) {
            medians[found++] = median(sorted + start, end - start);
            start = end;
        }
    }
    if (found == 0)
        return (Estimate){NAN, NAN, NAN};
    qsort(medians, found, sizeof *medians, ascending);
    const size_t trimmed = values_to_trim(found);
    const double value = median(sorted, count);
    return (Estimate){value, fmin(value, medians[trimmed]),
                      fmax(value, medians[found - 1 - trimmed])};
}

static guint rounds_of(const Group *group) {
    return group->samples->len / group->entrants->len;
}

static const Sample *sample_of(const Group *group, guint round, guint entrant) {
    const Sample *sample =
        &g_array_index(group->samples, Sample, (size_t)round * group->entrants->len);
    while (sample->entrant != (int)entrant)
        sample++;
    return sample;
}

static double ns_per_call(const Sample *sample) {
    return sample->ns / (double)sample->calls;
}

Estimate paired_speedup(const Group *group, guint entrant, guint other) {
    const guint rounds = rounds_of(group);
    g_autofree double *ratios = g_new(double, rounds);
    g_autofree int *processes = g_new(int, rounds);
    for (guint round = 0; round < rounds; round++) {
        const Sample *own = sample_of(group, round, entrant);
        ratios[round] = ns_per_call(sample_of(group, round, other)) / ns_per_call(own);
        processes[round] = own->process;
    }
    return estimate_by_process(ratios, processes, rounds);
}

enum { TIME = -1 };

double median_count_per_call(const Group *group, guint entrant, int event) {
    g_autofree double *values = g_new(double, rounds_of(group));
    size_t count = 0;
    for (guint round = 0; round < rounds_of(group); round++) {
        const Sample *sample = sample_of(group, round, entrant);
        const double total = event == TIME ? sample->ns : sample->counts[event];
        if (!isnan(total))
            values[count++] = total / (double)sample->calls;
    }
    return median(values, count);
}

double median_ns_per_call(const Group *group, guint entrant) {
    return median_count_per_call(group, entrant, TIME);
}
