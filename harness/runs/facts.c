#include "runs/facts.h"

#include "commit.h"
#include "platform/quotas.h"
#include "runs/run.h"

#include <sys/utsname.h>

const char *build_commit(void) {
    return BUILD_COMMIT;
}

void add_machine_warnings(GPtrArray *warnings, const Conditions *conditions) {
    char *counter_problem = counters_problem(conditions->counters);
    if (counter_problem)
        g_ptr_array_add(warnings, counter_problem);
    if (cpu_quota() < conditions->threads)
        g_ptr_array_add(warnings,
                        g_strdup_printf("A quota allows this process %.3g CPUs, and it uses %d. "
                                        "Samples in which it was paused are taken again.",
                                        cpu_quota(), conditions->threads));
    if (conditions->caches.assumed)
        g_ptr_array_add(warnings,
                        g_strdup("This machine reports no cache sizes, so 32 KiB, 512 KiB and 32 "
                                 "MiB are assumed. Give --size in bytes to choose your own."));
}

static json_t *machine_facts(const Catalog *catalog, const Conditions *conditions) {
    struct utsname system;
    uname(&system);
    g_autofree char *name = machine_cpu_name(conditions->cpus[0]);
    g_autofree char *features = feature_names(pb_cpu_features());
    g_autofree char *masked = g_strjoinv(" ", catalog->without);
    const Hosting hosting = machine_hosting();
    return json_pack("{s:o, s:s, s:s, s:s, s:o*, s:i}", "name", json_text(name), "architecture",
                     system.machine, "features", features, "masked", masked, "virtual",
                     hosting == UNKNOWN_HOSTING ? NULL : json_boolean(hosting == VIRTUAL),
                     "pinned_to", conditions->cpus[0]);
}

static json_t *build_facts(void) {
    g_auto(GStrv) arguments = g_strsplit(pb_get_catalog()->flags, " ", 0);
    g_autofree char *flags = flags_for_the_record(arguments);
    g_autofree char *compiler = g_strdup(pb_get_catalog()->compiler);
    return json_pack("{s:s, s:o, s:s}", "compiler", g_strstrip(compiler), "flags", json_text(flags),
                     "commit", build_commit());
}

static json_t *gpu_facts(const Gpu *gpu) {
    const pb_device_info *info = &gpu->info;
    return json_pack("{s:o, s:i, s:i, s:I, s:i, s:i, s:o}", "name", json_text(info->name),
                     "architecture", info->architecture, "multiprocessors", info->multiprocessors,
                     "l2", (json_int_t)info->l2_bytes, "driver", info->driver, "runtime",
                     info->runtime, "compiler", json_text(gpu->device->compiler));
}

json_t *gather_facts(const Catalog *catalog, const Conditions *conditions) {
    const Caches *caches = &conditions->caches;
    const Counters *counters = conditions->counters;
    json_t *events = json_array(), *warnings = json_array();
    for (int i = FIRST_EXTRA_EVENT; i < counters->count; i++)
        json_array_append_new(events, json_text(counters->names[i]));
    for (guint i = 0; i < catalog->warnings->len; i++)
        json_array_append_new(warnings, json_text(catalog->warnings->pdata[i]));
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    return json_pack(
        "{s:i, s:s, s:o, s:{s:I, s:I, s:I, s:b}, s:o, s:O, s:I, s:i, s:i, s:s, s:o, s:o, s:o*}",
        "format_version", RUN_FORMAT_VERSION, "date", date, "cpu",
        machine_facts(catalog, conditions), "caches", "l1", (json_int_t)caches->l1, "l2",
        (json_int_t)caches->l2, "l3", (json_int_t)caches->l3, "assumed", caches->assumed, "build",
        build_facts(), "sources", catalog->sources, "seed", (json_int_t)conditions->seed,
        "processes", PROCESSES, "offset", conditions->offset, "cycles_source",
        counters_count_cycles(conditions->counters) ? "pmu" : "none", "events", events, "warnings",
        warnings, "gpu", gpu_was_found(catalog->gpu) ? gpu_facts(catalog->gpu) : NULL);
}
