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
    g_ptr_array_add(groups, group_new(twins, &g_array_index(sizes, Size, 0), conditions));
    if (measure(groups, conditions, NULL))
        fail("%s crashed or hung while it was being timed", kernel->name);
    return paired_speedup(groups->pdata[0], 1, 0);
}
