#include "platform/machine.h"

#include "platform/fail.h"
#include "platform/process.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

char *read_setting(const char *path_format, ...) {
    va_list arguments;
    va_start(arguments, path_format);
    g_autofree char *path = g_strdup_vprintf(path_format, arguments);
    va_end(arguments);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

// Frees `text`. Gives 0 for NULL or for no number.
static size_t take_number(char *text) {
    const size_t number = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    g_free(text);
    return number;
}

// The value on the first `key: value` or `key::value` line of a file, or NULL.
static char *read_field(const char *path, const char *key) {
    g_autofree char *text = read_setting("%s", path);
    g_autofree char *pattern = g_strdup_printf("^%s[ \t]*:+[ \t]*(.*)$", key);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

Caches machine_caches(int cpu) {
    size_t by_level[4] = {0};
    for (int index = 0; index < 8; index++) {
        g_autofree char *type = read_setting(CPU_FOLDER "cache/index%d/type", cpu, index);
        const size_t level =
            take_number(read_setting(CPU_FOLDER "cache/index%d/level", cpu, index));
        if (level <= 3 && g_strcmp0(type, "Instruction") != 0)
            by_level[level] = take_number(read_setting(CPU_FOLDER "cache/index%d/size", cpu, index))
                              << 10;
    }
    if (!by_level[1] || !by_level[2])
        return (Caches){32 << 10, 512 << 10, 32 << 20, .assumed = true};
    return (Caches){by_level[1], by_level[2], by_level[3], .assumed = false};
}

size_t last_level_bytes(const Caches *caches) {
    return MAX(caches->l2, caches->l3);
}

// Virtual machines often give a bare brand name, so the numbers that fix the design are added.
char *machine_cpu_name(void) {
    const char *info = "/proc/cpuinfo";
    g_autofree char *part = read_field(info, "CPU part");
    g_autofree char *implementer = read_field(info, "CPU implementer");
    if (part && implementer)
        return g_strdup_printf("Arm implementer %s, part %s", implementer, part);
    g_autofree char *name = read_field(info, "model name");
    return g_strdup_printf("%s (family %zu, model %zu)", name ? name : "unknown CPU",
                           take_number(read_field(info, "cpu family")),
                           take_number(read_field(info, "model")));
}

bool machine_is_virtual(void) {
    g_autofree char *flags = read_field("/proc/cpuinfo", "flags");
    return flags && strstr(flags, " hypervisor");
}

static size_t lower_limit(size_t limit, size_t other) {
    return other && other < limit ? other : limit;
}

size_t machine_available_memory(void) {
    size_t bytes =
        lower_limit(SIZE_MAX, take_number(read_field("/proc/meminfo", "MemAvailable")) << 10);
    // A limit on any enclosing group binds too.
    g_autofree char *group = read_field("/proc/self/cgroup", "0");
    for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        bytes = lower_limit(bytes, take_number(read_setting("/sys/fs/cgroup%s/memory.max", group)));
    }
    bytes = lower_limit(bytes,
                        take_number(read_setting("/sys/fs/cgroup/memory/memory.limit_in_bytes")));
    struct rlimit address_space;
    return getrlimit(RLIMIT_AS, &address_space) ? bytes
                                                : lower_limit(bytes, address_space.rlim_cur);
}

// Frees `list`, which reads like "0-3,8".
static bool take_list_has(char *list, int cpu) {
    bool found = false;
    for (char *next = list; next && *next && !found; next += *next != '\0') {
        const long low = strtol(next, &next, 10);
        found = cpu >= low && cpu <= (*next == '-' ? strtol(next + 1, &next, 10) : low);
    }
    g_free(list);
    return found;
}

static bool is_efficiency_core(int cpu) {
    return take_list_has(read_setting("/sys/devices/cpu_atom/cpus"), cpu);
}

unsigned machine_hybrid_pmu(int cpu) {
    return (unsigned)take_number(
        read_setting("/sys/devices/cpu_%s/type", is_efficiency_core(cpu) ? "atom" : "core"));
}

typedef struct {
    int cpu, merit;
} RankedCpu;

static int by_merit(const void *a, const void *b) {
    return ((const RankedCpu *)b)->merit - ((const RankedCpu *)a)->merit;
}

// Among equals the lead goes to the CPU that the scheduler chose, so two runs at once keep apart.
static int merit_of(int cpu, int lead, bool lead_is_required) {
    const int capacity = (int)take_number(read_setting(CPU_FOLDER "cpu_capacity", cpu));
    const int merit = 2 * (is_efficiency_core(cpu) ? 0 : 1 + capacity);
    if (cpu == lead)
        return lead_is_required ? G_MAXINT16 : merit + 1;
    g_autofree char *siblings = read_setting(CPU_FOLDER "topology/thread_siblings_list", cpu);
    const bool shares_core = siblings && (take_number(g_strdup(siblings)) != (size_t)cpu ||
                                          take_list_has(g_strdup(siblings), lead));
    return shares_core ? merit - G_MAXINT16 : merit;
}

GArray *machine_cpus(int first) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        system_failure("list the available CPUs");
    if (first >= 0 && (first >= CPU_SETSIZE || !CPU_ISSET((size_t)first, &allowed))) {
        g_autofree char *list = read_field("/proc/self/status", "Cpus_allowed_list");
        fail("CPU %d is not available; this process may use %s", first, list);
    }
    const int lead = first >= 0 ? first : sched_getcpu();
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(RankedCpu));
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET((size_t)cpu, &allowed))
            g_array_append_vals(ranked, &(RankedCpu){cpu, merit_of(cpu, lead, first >= 0)}, 1);
    g_array_sort(ranked, by_merit);
    GArray *cpus = g_array_new(false, false, sizeof(int));
    for (guint i = 0; i < ranked->len; i++)
        g_array_append_val(cpus, g_array_index(ranked, RankedCpu, i).cpu);
    return cpus;
}

void pin_this_thread(int cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0)
        system_failure("pin to a CPU");
}
