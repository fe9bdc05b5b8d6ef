#include "platform/machine.h"

#include "platform/fail.h"
#include "platform/process.h"
#include "platform/settings.h"

#include <sched.h>
#include <stdlib.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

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

// Each CPU has a paragraph of /proc/cpuinfo, and big and little cores differ.
static char *field_of_cpu(int cpu, const char *key) {
    g_autofree char *pattern =
        g_strdup_printf("^processor[ \t]*: %d\n(?:.+\n)*?%s[ \t]*:[ \t]*(.*)$", cpu, key);
    return read_match("/proc/cpuinfo", pattern) ?: read_field("/proc/cpuinfo", key);
}

// Virtual machines often give a bare brand name, so the numbers that fix the design are added.
char *machine_cpu_name(int cpu) {
    g_autofree char *part = field_of_cpu(cpu, "CPU part");
    g_autofree char *implementer = field_of_cpu(cpu, "CPU implementer");
    if (part && implementer)
        return g_strdup_printf("Arm implementer %s, part %s", implementer, part);
    g_autofree char *name = field_of_cpu(cpu, "model name");
    return g_strdup_printf("%s (family %zu, model %zu)", name ? name : "unknown CPU",
                           take_number(field_of_cpu(cpu, "cpu family")),
                           take_number(field_of_cpu(cpu, "model")));
}

static bool says(const char *path, const char *pattern) {
    g_autofree char *found = read_match(path, pattern);
    return found != NULL;
}

// An Arm CPU does not say, so the firmware has to.
Hosting machine_hosting(void) {
    g_autofree char *flags = read_field("/proc/cpuinfo", "flags");
    if (flags)
        return strstr(flags, " hypervisor") ? VIRTUAL : BARE_METAL;
    const char *const guest = "(?i)(qemu|kvm|xen|virt|vmware|parallels|hypervisor|amazon ec2|"
                              "compute engine|openstack|alibaba cloud)";
    const char *const product = "/sys/class/dmi/id/product_name";
    const char *const board = "/sys/firmware/devicetree/base/compatible";
    if (says(product, "(\\.metal)"))
        return BARE_METAL;
    if (says(product, guest) || says("/sys/class/dmi/id/sys_vendor", guest) || says(board, guest) ||
        says("/sys/hypervisor/type", guest))
        return VIRTUAL;
    return says(board, "(.)") ? BARE_METAL : UNKNOWN_HOSTING;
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

// Best first. Each kind of core of a hybrid Intel CPU has a PMU of this name.
static const char *const core_kinds[] = {"core", "atom", "lowpower"};

static int core_kind(int cpu) {
    int kind = G_N_ELEMENTS(core_kinds) - 1;
    while (kind && !take_list_has(read_setting("/sys/devices/cpu_%s/cpus", core_kinds[kind]), cpu))
        kind--;
    return kind;
}

bool machine_is_efficiency_core(int cpu) {
    return core_kind(cpu) > 0;
}

unsigned machine_hybrid_pmu(int cpu) {
    return (unsigned)take_number(
        read_setting("/sys/devices/cpu_%s/type", core_kinds[core_kind(cpu)]));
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
    const int merit = 2 * (core_kind(cpu) ? -core_kind(cpu) : capacity);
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
