#include "claims/lab.h"

#include <fnmatch.h>
#include <math.h>

bool kernel_fits(const Kernel *kernel, const char *pattern) {
    return fnmatch(pattern, kernel->name, FNM_EXTMATCH) == 0;
}

const Kernel *lab_kernel(const Lab *lab, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    g_autofree char *glob = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    for (guint i = 0; i < lab->kernels->len; i++)
        if (kernel_fits(lab->kernels->pdata[i], glob))
            return lab->kernels->pdata[i];
    return NULL;
}

static int plainest_first(const void *a, const void *b) {
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    const int scalar_first = (strcmp(right, "scalar") == 0) - (strcmp(left, "scalar") == 0);
    return scalar_first ? scalar_first : strcmp(left, right);
}

char **lab_isas(const Lab *lab, const char *pattern) {
    GPtrArray *isas = g_ptr_array_new();
    for (guint i = 0; i < lab->kernels->len; i++) {
        const Kernel *kernel = lab->kernels->pdata[i];
        if (kernel_fits(kernel, pattern) &&
            !g_ptr_array_find_with_equal_func(isas, kernel->isa, g_str_equal, NULL))
            g_ptr_array_add(isas, g_strdup(kernel->isa));
    }
    g_ptr_array_sort(isas, plainest_first);
    g_ptr_array_add(isas, NULL);
    return (char **)g_ptr_array_free(isas, false);
}

GArray *in_l1(const Conditions *conditions) {
    return sizes_parse("l1", &conditions->caches);
}

static double weights_of_call(const Group *group) {
    return (double)(group->n * group->rows);
}

Timed lab_fastest(const Lab *lab, const char *size, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    g_autofree char *glob = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    Timed fastest = {0};
    double least = INFINITY;
    for (guint g = 0; g < lab->groups->len; g++) {
        const Group *group = lab->groups->pdata[g];
        for (guint i = 0; strcmp(size_title(&group->size), size) == 0 && i < group->entrants->len;
             i++) {
            const Kernel *kernel = group_entrant(group, i)->kernel;
            if (!kernel || !kernel_fits(kernel, glob))
                continue;
            const double ns = median_ns_per_call(group, i) / weights_of_call(group);
            if (ns < least) {
                least = ns;
                fastest = (Timed){kernel, group, i};
            }
        }
    }
    return fastest;
}

double ns_per_weight_in(Timed timed, int process) {
    const GArray *samples = timed.group->samples;
    g_autofree double *values = g_new(double, samples->len);
    size_t count = 0;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        if (sample->entrant == (int)timed.entrant && sample->process == process)
            values[count++] = sample->ns / (double)sample->calls;
    }
    return median(values, count) / weights_of_call(timed.group);
}

Estimate timed_speedup(Timed subject, Timed rival) {
    g_assert(subject.group == rival.group);
    return paired_speedup(subject.group, subject.entrant, rival.entrant);
}

Estimate speedup_by_process(const double subject_ns[PROCESSES], const double rival_ns[PROCESSES]) {
    double ratios[PROCESSES];
    for (int process = 0; process < PROCESSES; process++)
        ratios[process] = rival_ns[process] / subject_ns[process];
    return median_interval(ratios, PROCESSES, USUAL_RISK);
}
