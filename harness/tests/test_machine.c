// Facts about machines that are not this one, from made-up copies of their /sys and /proc.
#include "tests/unit.h"

#include "measure/counters.h"
#include "platform/cores.h"
#include "platform/machine.h"
#include "platform/quotas.h"
#include "platform/settings.h"

#include <errno.h>
#include <ftw.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int begin_machine(void **folder) {
    settings_root = *folder = g_dir_make_tmp("machine-XXXXXX", NULL);
    return *folder == NULL;
}

static int end_machine(void **folder) {
    const int status = nftw(*folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    settings_root = "";
    g_free(*folder);
    return status;
}

static void put(const char *path, const char *text) {
    g_autofree char *whole = g_strconcat(settings_root, path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(g_file_set_contents(whole, text, -1, NULL));
}

static void assert_named(int cpu, const char *expected) {
    g_autofree char *name = machine_cpu_name(cpu);
    assert_string_equal(name, expected);
}

TEST(a_known_core_is_called_by_its_name) {
    const char *const cases[][2] = {
        {"AMD EPYC (family 26, model 2)", "Zen 5 (AMD EPYC)"},
        {"AMD EPYC (family 25, model 1)", "Zen 3 (AMD EPYC)"},
        {"AMD EPYC 9R14 (family 25, model 17)", "Zen 4 (AMD EPYC 9R14)"},
        {"Intel(R) Xeon(R) (family 6, model 143)", "Sapphire Rapids (Intel(R) Xeon(R))"},
        {"Arm implementer 0x41, part 0xd4f", "Neoverse V2"},
        {"Arm implementer 0x42, part 0xd4f", NULL},
        {"Another make (family 26, model 2)", NULL},
        {"AMD EPYC (family 99, model 2)", NULL},
        {"", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *title = cpu_title(cases[i][0]);
        assert_string_equal(title, cases[i][1] ? cases[i][1] : cases[i][0]);
    }
}

TEST(a_big_little_machine_is_named_for_the_pinned_core) {
    put("/proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd05\n\n"
                         "processor\t: 10\nCPU implementer\t: 0x41\nCPU part\t: 0xd44\n\n"
                         "processor\t: 1\nCPU implementer\t: 0x41\nCPU part\t: 0xd0b\n");
    assert_named(0, "Arm implementer 0x41, part 0xd05");
    assert_named(1, "Arm implementer 0x41, part 0xd0b");
}

TEST(an_arm_machine_is_virtual_by_its_firmware_or_else_not_known_to_be_bare) {
    put("/proc/cpuinfo", "processor\t: 0\nFeatures\t: fp asimd\n");
    assert_int_equal(machine_hosting(), UNKNOWN_HOSTING);
    put("/sys/firmware/devicetree/base/compatible", "raspberrypi,5-model-b");
    assert_int_equal(machine_hosting(), BARE_METAL);
    put("/sys/firmware/devicetree/base/compatible", "linux,dummy-virt");
    assert_int_equal(machine_hosting(), VIRTUAL);
    put("/sys/firmware/devicetree/base/compatible", "");
    put("/sys/class/dmi/id/sys_vendor", "Amazon EC2");
    put("/sys/class/dmi/id/product_name", "c7g.large");
    assert_int_equal(machine_hosting(), VIRTUAL);
    put("/sys/class/dmi/id/product_name", "c7g.metal");
    assert_int_equal(machine_hosting(), BARE_METAL);
}

TEST(each_kind_of_hybrid_core_has_its_own_pmu) {
    put("/sys/devices/cpu_core/type", "4");
    put("/sys/devices/cpu_atom/type", "10");
    put("/sys/devices/cpu_atom/cpus", "6-13");
    put("/sys/devices/cpu_lowpower/type", "11");
    put("/sys/devices/cpu_lowpower/cpus", "14-15");
    assert_int_equal(machine_hybrid_pmu(5), 4);
    assert_int_equal(machine_hybrid_pmu(6), 10);
    assert_int_equal(machine_hybrid_pmu(15), 11);
    assert_true(machine_is_efficiency_core(15) && !machine_is_efficiency_core(5));
}

TEST(an_event_that_would_count_something_else_is_refused) {
    const pfm_pmu_t model = PFM_PMU_INTEL_SKL;
    assert_non_null(event_misreading("retired_uops", PFM_PMU_PERF_EVENT_RAW, false));
    assert_null(event_misreading("r00c0:u", PFM_PMU_PERF_EVENT_RAW, true));
    assert_non_null(event_misreading("UOPS_ISSUED:ANY", model, true));
    assert_null(event_misreading("UOPS_ISSUED:ANY", model, false));
    assert_null(event_misreading("adl_grt::UOPS_ISSUED:ANY", model, true));
    assert_null(event_misreading("branch-misses", PFM_PMU_PERF_EVENT, true));
}

TEST(perfmon_alone_is_not_advised_where_it_does_not_help) {
    put("/proc/sys/kernel/perf_event_paranoid", "2");
    assert_non_null(strstr(counter_error_advice(EACCES, false), "or give a container"));
    put("/proc/sys/kernel/perf_event_paranoid", "4");
    assert_non_null(strstr(counter_error_advice(EACCES, false), "on the host"));
}

TEST(a_batch_jobs_cgroup_v1_limits_are_seen) {
    put("/proc/meminfo", "MemAvailable: 8000000 kB\n");
    put("/proc/self/cgroup",
        "5:cpuset:/\n4:memory:/slurm/job/step\n2:cpu,cpuacct:/slurm/job\n0::/\n");
    put("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
    put("/sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "1000000");
    put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
    put("/sys/fs/cgroup/cpu/slurm/job/cpu.cfs_period_us", "100000");
    assert_int_equal(available_memory(), 1000000);
    assert_exactly(cpu_quota(), INFINITY);
    put("/sys/fs/cgroup/cpu/slurm/job/cpu.cfs_quota_us", "150000");
    assert_exactly(cpu_quota(), 1.5);
}

TEST(the_tightest_enclosing_cgroup_v2_limit_binds) {
    put("/proc/self/cgroup", "0::/pod/box\n");
    put("/sys/fs/cgroup/pod/box/memory.max", "max");
    put("/sys/fs/cgroup/pod/memory.max", "2000000");
    put("/sys/fs/cgroup/pod/box/cpu.max", "max 100000");
    put("/sys/fs/cgroup/pod/cpu.max", "50000 100000");
    assert_int_equal(available_memory(), 2000000);
    assert_exactly(cpu_quota(), 0.5);
}

#define ON_A_MACHINE(test) cmocka_unit_test_setup_teardown(test, begin_machine, end_machine)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_core_is_called_by_its_name),
        ON_A_MACHINE(a_big_little_machine_is_named_for_the_pinned_core),
        ON_A_MACHINE(an_arm_machine_is_virtual_by_its_firmware_or_else_not_known_to_be_bare),
        ON_A_MACHINE(each_kind_of_hybrid_core_has_its_own_pmu),
        ON_A_MACHINE(an_event_that_would_count_something_else_is_refused),
        ON_A_MACHINE(perfmon_alone_is_not_advised_where_it_does_not_help),
        ON_A_MACHINE(a_batch_jobs_cgroup_v1_limits_are_seen),
        ON_A_MACHINE(the_tightest_enclosing_cgroup_v2_limit_binds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
