#include "gate/noise.h"

#include "measure/measure.h"
#include "platform/fail.h"

Estimate measure_noise(const Kernel *kernel, const Conditions *conditions) {
    Kernel twin = *kernel;
    g_autoptr(GPtrArray) twins = g_ptr_array_new(),
                         groups = g_ptr_array_new_with_free_func(group_free);
    g_ptr_array_add(twins, &twin);
    g_ptr_array_add(twins, &twin);
    g_autoptr(GArray) sizes = sizes_parse("l1", &conditions->caches);
    Group *group = group_new(twins, &g_array_index(sizes, Size, 0), conditions);
    group_make_duel(group);
    g_ptr_array_add(groups, group);
    g_autofree Culprit *culprit = measure(groups, conditions, NULL);
    if (culprit)
        fail("%s is wrong: %s", kernel->name, culprit->report);
    return paired_speedup(group, 1, 0);
}
