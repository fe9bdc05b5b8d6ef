#include "measure/counters.h"

#include "platform/fail.h"
#include "platform/machine.h"

#include <errno.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

// libpfm4 knows no event on a system without perf events, where these two must still be no error.
static struct perf_event_attr look_up(const char *name) {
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
    if (status != PFM_SUCCESS)
        fail("unknown event '%s': %s. Use a libpfm4 name, such as branch-misses, or a raw code, "
             "such as r00c0",
             name, pfm_strerror(status));
    // These happen inside the kernel, and would read 0 without it.
    if (attributes.type == PERF_TYPE_SOFTWARE &&
        (attributes.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
         attributes.config == PERF_COUNT_SW_CPU_MIGRATIONS))
        attributes.exclude_kernel = 0;
    return attributes;
}

static struct perf_event_attr encode(const char *name, int cpu) {
    struct perf_event_attr attributes = look_up(name);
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

static const char *explain(int error, bool cycles_count) {
    if (error == EACCES || error == EPERM)
        return "permission is denied. Run 'sudo sysctl kernel.perf_event_paranoid=1', or give a "
               "container --cap-add PERFMON";
    if (error == ENOSYS)
        return "this system has no perf_event_open. Run on Linux itself, outside any emulator or "
               "sandbox";
    if (cycles_count)
        return "this CPU's PMU refuses them. See 'perf list' for the events that it has";
    return "no PMU is visible. Run on bare metal, or on a virtual machine that passes the PMU "
           "through";
}

bool counters_count_cycles(Counters *counters) {
    counters_open(counters);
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
    return error
               ? g_strdup_printf("Not counting %s: %s.", missing->str, explain(error, cycles_count))
               : NULL;
}

void counters_read(const Counters *counters, CounterReading readings[MAX_EVENTS]) {
    for (int i = 0; i < counters->count; i++)
        if (counters->files[i] < 0 ||
            read(counters->files[i], &readings[i], sizeof *readings) != sizeof *readings)
            readings[i] = (CounterReading){0};
}

double counted_between(const CounterReading *before, const CounterReading *after) {
    if (after->time_running <= before->time_running)
        return NAN;
    return (double)(after->value - before->value) *
           (double)(after->time_enabled - before->time_enabled) /
           (double)(after->time_running - before->time_running);
}
