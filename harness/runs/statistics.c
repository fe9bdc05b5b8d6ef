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

// The sign test: how many of the lowest and of the highest values lie outside the interval, plus
// one; 0 if even their whole range misses the true median too often. It assumes nothing about their
// distribution.
static size_t rank_of_bounds(size_t count, double risk) {
    double exactly = ldexp(1, -(int)count), at_most = exactly;
    size_t rank = 0;
    while (2 * at_most <= risk) {
        exactly *= (double)(count - rank) / (double)(rank + 1);
        at_most += exactly;
        rank++;
    }
    return rank;
}

Estimate median_interval(double *values, size_t count, double risk) {
    const double value = median(values, count);
    const size_t rank = rank_of_bounds(count, risk);
    return rank ? (Estimate){value, values[rank - 1], values[count - rank]}
                : (Estimate){value, -INFINITY, INFINITY};
}

static size_t medians_by_process(double *values, const int *processes, size_t count,
                                 double *medians) {
    size_t found = 0;
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end == count || processes[end] != processes[start]) {
            medians[found++] = median(values + start, end - start);
            start = end;
        }
    }
    return found;
}

Estimate estimate_by_process(const double *values, const int *processes, size_t count) {
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    g_autofree double *medians = g_new(double, count);
    const size_t found = medians_by_process(sorted, processes, count, medians);
    if (found == 0)
        return (Estimate){NAN, NAN, NAN};
    const Estimate bounds = median_interval(medians, found, USUAL_RISK);
    const double value = median(sorted, count);
    return (Estimate){value, fmin(value, fmax(bounds.low, medians[0])),
                      fmax(value, fmin(bounds.high, medians[found - 1]))};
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

static void pair_rounds(const Group *group, guint entrant, guint other, double *ratios,
                        int *processes) {
    for (guint round = 0; round < rounds_of(group); round++) {
        const Sample *own = sample_of(group, round, entrant);
        ratios[round] = ns_per_call(sample_of(group, round, other)) / ns_per_call(own);
        processes[round] = own->process;
    }
}

Estimate paired_speedup(const Group *group, guint entrant, guint other) {
    g_autofree double *ratios = g_new(double, rounds_of(group));
    g_autofree int *processes = g_new(int, rounds_of(group));
    pair_rounds(group, entrant, other, ratios, processes);
    return estimate_by_process(ratios, processes, rounds_of(group));
}

size_t speedups_by_process(const Group *group, guint entrant, guint other,
                           double speedups[PROCESSES]) {
    g_autofree double *ratios = g_new(double, rounds_of(group));
    g_autofree int *processes = g_new(int, rounds_of(group));
    pair_rounds(group, entrant, other, ratios, processes);
    return medians_by_process(ratios, processes, rounds_of(group), speedups);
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
