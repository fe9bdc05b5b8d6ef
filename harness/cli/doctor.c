#include "cli/session.h"
#include "gate/noise.h"
#include "platform/cores.h"
#include "platform/quotas.h"
#include "platform/settings.h"
#include "report/text.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Table *table;
    GPtrArray *fixes; // the terminal gets them below the table, where they have room
    Style style;
} Checkup;

static void report(Checkup *checkup, const char *check, const char *finding, const char *fix) {
    table_text(checkup->table, check);
    table_text(checkup->table, fix ? "warning" : "ok");
    table_text(checkup->table, finding);
    if (checkup->style != AS_TEXT)
        table_text(checkup->table, fix);
    else if (fix)
        g_ptr_array_add(checkup->fixes, g_strconcat(check, ": ", fix, NULL));
}

static void check_cpu(Checkup *checkup, const Session *session) {
    const Caches *caches = &session->conditions.caches;
    g_autofree char *name = machine_cpu_name(session->conditions.cpus[0]);
    g_autofree char *title = cpu_title(name);
    g_autofree char *features = feature_names(pb_cpu_features());
    g_autofree char *l1 = format_bytes((int64_t)caches->l1),
                    *l2 = format_bytes((int64_t)caches->l2),
                    *l3 = format_bytes((int64_t)caches->l3);
    g_autofree char *sizes =
        g_strconcat("L1 ", l1, ", L2 ", l2, caches->l3 ? ", L3 " : NULL, l3, NULL);
    g_autofree char *memory = format_bytes((int64_t)available_memory());
    report(checkup, "cpu", title, NULL);
    report(checkup, "features", *features ? features : "none: only scalar kernels run", NULL);
    report(checkup, "caches", sizes,
           caches->assumed
               ? "This machine reports none, so these are assumed. Give --size in bytes."
               : NULL);
    report(checkup, "memory", memory,
           available_memory() / 5 < dram_bytes(caches)
               ? "The dram size may not fit. Use --size l1,l2,l3."
               : NULL);
    g_autofree char *quota = g_strdup_printf("%.3g CPUs", cpu_quota());
    report(
        checkup, "cpu quota", isinf(cpu_quota()) ? "none" : quota,
        cpu_quota() < session->cpus->len
            ? "Threads beyond the quota are paused, and cannot be timed. Keep --threads within it."
            : NULL);
}

// Few machines have a GPU, so only a module that is there and cannot run is worth a warning.
static void check_gpu(Checkup *checkup, Gpu *gpu) {
    const char *problem = gpu_problem(gpu);
    g_autofree char *l2 = format_bytes((int64_t)gpu->info.l2_bytes),
                    *memory = format_bytes((int64_t)gpu->info.free_bytes);
    g_autofree char *finding = problem
                                   ? g_strconcat("skipped: ", problem, NULL)
                                   : g_strdup_printf("%s, sm_%d, L2 %s, %s free", gpu->info.name,
                                                     gpu->info.architecture, l2, memory);
    report(checkup, GPU_ISA, finding,
           problem && gpu->device
               ? "CUDA kernels need an NVIDIA GPU, and a driver as new as the nvcc that built "
                 "them. See whether 'nvidia-smi' lists one."
               : NULL);
}

static void check_settings(Checkup *checkup, int cpu) {
    g_autofree char *governor =
        read_setting("/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu);
    report(checkup, "governor", governor ? governor : "none: the clock is not this system's to set",
           governor && strcmp(governor, "performance") != 0
               ? "Speedups hold, but rates drift with the clock. Run 'sudo cpupower frequency-set "
                 "-g performance'."
               : NULL);
    g_autofree char *huge = read_setting("/sys/kernel/mm/transparent_hugepage/enabled");
    const bool has_huge = huge && !strstr(huge, "[never]");
    report(checkup, "huge pages", has_huge ? "available" : "off",
           has_huge ? NULL
                    : "Large sets will pay for TLB misses. Write 'madvise' to "
                      "/sys/kernel/mm/transparent_hugepage/enabled.");
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    report(checkup, "gnuplot", gnuplot ? "found" : "missing",
           gnuplot
               ? NULL
               : "Runs will have no plots. Install gnuplot (on Debian or Ubuntu, gnuplot-nox).");
}

static void check_timing(Checkup *checkup, Session *session) {
    Conditions *conditions = &session->conditions;
    conditions->counters = counters_new(NULL, conditions->cpus[0]);
    conditions->seconds = 0.5;
    g_autofree char *problem = counters_problem(conditions->counters);
    report(checkup, "counters", problem ? "unavailable" : "cycles and instructions count", problem);

    g_autoptr(GPtrArray) scalar =
        catalog_match(session->catalog, (char *[]){"*/unpack/scalar_*", NULL});
    const Estimate twin = measure_noise(scalar->pdata[scalar->len - 1], conditions);
    const double spread = 100 * fmax(twin.high - 1, 1 - twin.low);
    g_autofree char *finding = g_strdup_printf("a kernel reads within %.2f%% of itself on CPU %d",
                                               spread, conditions->cpus[0]);
    report(checkup, "noise", isnan(spread) ? "the CPU is too busy to time anything" : finding,
           !(spread <= 1)
               ? "Close kernels will tie. Stop other work, try another --cpu, or raise --seconds."
               : NULL);
}

static int doctor_command(const Options *options) {
    g_autoptr(Session) session = session_new(options);
    g_autoptr(Table) table =
        table_new(options->style == AS_TEXT ? "check,status,finding" : "check,status,finding,fix");
    g_autoptr(GPtrArray) fixes = g_ptr_array_new_with_free_func(g_free);
    Checkup checkup = {table, fixes, options->style};
    check_cpu(&checkup, session);
    check_gpu(&checkup, session->catalog->gpu);
    check_settings(&checkup, session->conditions.cpus[0]);
    check_timing(&checkup, session);
    table_print(table, options->style, stdout);
    for (guint i = 0; i < fixes->len; i++) {
        putchar('\n');
        print_paragraph(fixes->pdata[i], AS_TEXT, stdout);
    }
    return 0;
}

COMMAND(.order = 10, .name = "doctor",
        .summary = "Check the CPU, GPU, caches, counters and noise, and say what to fix",
        .examples = "Example:\n  packbench doctor --cpu 1", .options = CPU_OPTION,
        .run = doctor_command);
