#include "platform/quotas.h"

#include "platform/settings.h"

#include <math.h>
#include <sys/resource.h>

// A limit that a cgroup's folder states, or 0 for none.
typedef double ReadLimit(const char *folder);

static double lower(double limit, double other) {
    return other > 0 ? fmin(limit, other) : limit;
}

// A limit on any enclosing group binds too. `controller` is "" for cgroup v2.
static double tightest_limit(const char *controller, ReadLimit *read_limit) {
    g_autofree char *pattern =
        *controller ? g_strdup_printf("^\\d+:(?:[^:]*,)?%s(?:,[^:]*)?:(.*)$", controller)
                    : g_strdup("^0::(.*)$");
    g_autofree char *group = read_match("/proc/self/cgroup", pattern);
    double limit = INFINITY;
    for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *folder = g_strconcat("/sys/fs/cgroup/", controller, group, NULL);
        limit = lower(limit, read_limit(folder));
    }
    return limit;
}

static double number_in(const char *folder, const char *file) {
    return (double)take_number(read_setting("%s/%s", folder, file));
}

static double memory_v1(const char *folder) {
    return number_in(folder, "memory.limit_in_bytes");
}

static double memory_v2(const char *folder) {
    return number_in(folder, "memory.max");
}

size_t available_memory(void) {
    double bytes =
        lower(0x1p62, 1024 * (double)take_number(read_field("/proc/meminfo", "MemAvailable")));
    bytes = fmin(bytes, fmin(tightest_limit("memory", memory_v1), tightest_limit("", memory_v2)));
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        bytes = lower(bytes, (double)address_space.rlim_cur);
    return (size_t)bytes;
}

static double cpus_v1(const char *folder) {
    return number_in(folder, "cpu.cfs_quota_us") / fmax(number_in(folder, "cpu.cfs_period_us"), 1);
}

// The file holds the quota, or "max", and then the period.
static double cpus_v2(const char *folder) {
    g_autofree char *text = read_setting("%s/cpu.max", folder);
    char *period = NULL;
    const double quota = text ? g_ascii_strtod(text, &period) : 0;
    return quota > 0 ? quota / g_ascii_strtod(period, NULL) : 0;
}

double cpu_quota(void) {
    return fmin(tightest_limit("cpu", cpus_v1), tightest_limit("", cpus_v2));
}
