#include "measure/counters.h"

#include "platform/fail.h"
#include "platform/machine.h"
#include "platform/settings.h"

#include <errno.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

static pfm_pmu_t table_of(int event) {
    pfm_event_info_t info = {.size = sizeof info};
    return pfm_get_event_info(event, PFM_OS_PERF_EVENT, &info) == PFM_SUCCESS ? info.pmu
                                                                              : PFM_PMU_NONE;
}

const char *event_misreading(const char *name, pfm_pmu_t table, bool on_efficiency_core) {
    // Before 2022 libpfm4 took the leading hex digits of any name in r: retired_uops was 0xe.
    if (table == PFM_PMU_PERF_EVENT_RAW)
        return g_regex_match_simple("^(\\w+::)?r(0x)?[0-9a-f]+(:|$)", name,
                                    G_REGEX_CASELESS | G_REGEX_RAW, 0)
                   ? NULL
                   : "this libpfm4 does not know it";
    if (on_efficiency_core && table != PFM_PMU_PERF_EVENT && !strstr(name, "::"))
        return "libpfm4 gives a P-core's code for it, and the pinned CPU is an E-core. Put the "
               "E-core's table first, as in adl_grt::NAME, or choose a P-core with --cpu";
    return NULL;
}

// libpfm4 knows no event on a system without perf events, where these two must still be no error.
static struct perf_event_attr look_up(const char *name, int cpu) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes, .exclude_kernel = 1, .exclude_hv = 1};
    if (strcmp(name, "cycles") == 0 || strcmp(name, "instructions") == 0) {
        attributes.type = PERF_TYPE_HARDWARE;
        attributes.config = *name == 'c' ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
        return attributes;
    }
    pfm_perf_encode_arg_t argument = {.attr = &attributes, .size = sizeof argument};
    int status = pfm_initialize();
    if (status == PFM_SUCCESS)
        status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
    const char *problem = status != PFM_SUCCESS ? pfm_strerror(status)
                                                : event_misreading(name, table_of(argument.idx),
                                                                   machine_is_efficiency_core(cpu));
    if (problem)
        fail("unknown event '%s': %s. Use a libpfm4 name, such as branch-misses, or a raw code, "
             "such as r00c0",
             name, problem);
    // These happen inside the kernel, and would read 0 without it.
    if (attributes.type == PERF_TYPE_SOFTWARE &&
        (attributes.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
         attributes.config == PERF_COUNT_SW_CPU_MIGRATIONS))
        attributes.exclude_kernel = 0;
    return attributes;
}

static struct perf_event_attr encode(const char *name, int cpu) {
    struct perf_event_attr attributes = look_up(name, cpu);
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.exclude_guest = 0; // some PMUs refuse the filter, and no guest runs in this thread
    const unsigned own_pmu = machine_hybrid_pmu(cpu);
    if (attributes.type == PERF_TYPE_HARDWARE || attributes.type == PERF_TYPE_HW_CACHE)
        attributes.config |= (uint64_t)own_pmu << 32;
    else if (attributes.type == PERF_TYPE_RAW && own_pmu)
        attributes.type = own_pmu;
    return attributes;
}

Counters *counters_new(const char *extra_events, int cpu) {
    g_autofree char *list = g_strjoin(",", "cycles,instructions", extra_events, NULL);
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    Counters *counters = g_new0(Counters, 1);
    counters->cpu = cpu;
    for (char **name = names; *name; name++) {
        bool repeated = false;
        for (int i = 0; i < counters->count; i++)
            repeated |= strcmp(counters->names[i], g_strstrip(*name)) == 0;
        if (repeated)
            continue;
        if (counters->count == MAX_EVENTS)
            fail("--events takes at most %d events", MAX_EVENTS - FIRST_EXTRA_EVENT);
        counters->attributes[counters->count] = encode(*name, cpu);
        counters->files[counters->count] = -1;
        counters->names[counters->count++] = g_strdup(*name);
    }
    return counters;
}

void counters_free(Counters *counters) {
    for (int i = 0; i < counters->count; i++)
        g_free(counters->names[i]);
    g_free(counters);
}

// Each event is its own group, so that the kernel can multiplex more events than there are
// counters. Naming the CPU picks its own PMU, where big and little Arm cores have one each.
static int open_event(struct perf_event_attr *attributes, int cpu) {
    return (int)syscall(SYS_perf_event_open, attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

void counters_open(Counters *counters) {
    for (int i = 0; i < counters->count; i++) {
        struct perf_event_attr attributes = counters->attributes[i];
        counters->files[i] = open_event(&attributes, counters->cpu);
        if (counters->files[i] < 0 && errno == EOPNOTSUPP) {
            attributes.exclude_guest = 1; // Apple's PMU can insist on the filter that others refuse
            counters->files[i] = open_event(&attributes, counters->cpu);
        }
        counters->errors[i] = counters->files[i] < 0 ? errno : 0;
    }
}

void counters_close(Counters *counters) {
    for (int i = 0; i < counters->count; i++) {
        if (counters->files[i] >= 0)
            close(counters->files[i]);
        counters->files[i] = -1;
    }
}

const char *counter_error_advice(int error, bool cycles_count) {
    // The levels above 2 are Debian's and Ubuntu's own, and know nothing of CAP_PERFMON.
    if (error == EACCES || error == EPERM)
        return take_number(read_setting("/proc/sys/kernel/perf_event_paranoid")) > 2
                   ? "permission is denied. Run 'sudo sysctl kernel.perf_event_paranoid=1' on the "
                     "host; a container then also needs --cap-add PERFMON"
                   : "permission is denied. Run 'sudo sysctl kernel.perf_event_paranoid=1', or "
                     "give "
                     "a container --cap-add PERFMON";
    if (error == ENOSYS)
        return "this system has no perf_event_open. Run on Linux itself, outside any emulator or "
               "sandbox";
    if (error == ENODATA)
        return "the counter opens, but stays at 0. Run on bare metal, or on a virtual machine that "
               "passes the whole PMU through";
    if (cycles_count)
        return "this CPU's PMU refuses them. See 'perf list' for the events that it has";
    return "no PMU is visible. Run on bare metal, or on a virtual machine that passes the PMU "
           "through";
}

bool counters_count_cycles(Counters *counters) {
    counters_open(counters);
    // Some hypervisors open the counter, and then never advance it.
    CounterReading readings[MAX_EVENTS] = {0};
    counters_read(counters, readings);
    if (readings[CYCLES].time_running && !readings[CYCLES].value)
        counters->errors[CYCLES] = ENODATA;
    counters_close(counters);
    return !counters->errors[CYCLES];
}

char *counters_problem(Counters *counters) {
    const bool cycles_count = counters_count_cycles(counters);
    g_autoptr(GString) missing = g_string_new(NULL);
    int error = 0;
    for (int i = 0; i < counters->count; i++) {
        if (counters->errors[i]) {
            g_string_append_printf(missing, "%s%s", error ? ", " : "", counters->names[i]);
            error = error ? error : counters->errors[i];
        }
    }
    return error ? g_strdup_printf("Not counting %s: %s.", missing->str,
                                   counter_error_advice(error, cycles_count))
                 : NULL;
}

void counters_read(const Counters *counters, CounterReading readings[MAX_EVENTS]) {
    for (int i = 0; i < counters->count; i++)
        if (counters->files[i] < 0 ||
            read(counters->files[i], &readings[i], sizeof *readings) != sizeof *readings)
            readings[i] = (CounterReading){0};
}

double counted_between(int event, const CounterReading *before, const CounterReading *after) {
    if (after->time_running <= before->time_running ||
        (event < FIRST_EXTRA_EVENT && after->value == before->value))
        return NAN;
    return (double)(after->value - before->value) *
           (double)(after->time_enabled - before->time_enabled) /
           (double)(after->time_running - before->time_running);
}
