// Feature detection, posing as CPUs and operating systems that this machine is not.
#include "tests/unit.h"

#include <library/cpu.h>

enum {
    OSXSAVE = 1 << 27,
    AVX = 1 << 28,
    YMM_FEATURES = PB_AVX2 | PB_FMA | PB_F16C | PB_AVXVNNI | PB_GFNI,
    X86_FEATURES = PB_NEON - 1,
};

static const pb_x86_registers everything = {~0U, ~0U, ~0U, ~0U, 0xe7};

TEST(a_cpu_and_system_with_everything_have_every_x86_feature) {
    assert_int_equal(pb_x86_features(&everything), X86_FEATURES);
}

TEST(avx2_is_unusable_without_osxsave_or_avx) {
    pb_x86_registers registers = everything;
    registers.leaf1_ecx = ~(uint32_t)OSXSAVE;
    assert_int_equal(pb_x86_features(&registers), 0);
    registers.leaf1_ecx = ~(uint32_t)AVX;
    assert_int_equal(pb_x86_features(&registers), 0);
}

TEST(registers_that_the_system_does_not_save_are_unusable) {
    const uint32_t cases[][2] = {{0x03, 0},
                                 {0xe5, 0},
                                 {0x07, YMM_FEATURES},
                                 {0x67, YMM_FEATURES},
                                 {0xa7, YMM_FEATURES},
                                 {0xc7, YMM_FEATURES}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        pb_x86_registers registers = everything;
        registers.xcr0 = cases[i][0];
        assert_int_equal(pb_x86_features(&registers), cases[i][1]);
    }
}

TEST(each_feature_follows_its_own_cpuid_bit) {
    const struct {
        pb_x86_registers registers;
        pb_features feature;
    } cases[] = {
        {{.leaf1_ecx = 1U << 12}, PB_FMA},        {{.leaf1_ecx = 1U << 29}, PB_F16C},
        {{.leaf7_ebx = 1U << 5}, PB_AVX2},        {{.leaf7_ebx = 1U << 16}, PB_AVX512F},
        {{.leaf7_ebx = 1U << 17}, PB_AVX512DQ},   {{.leaf7_ebx = 1U << 30}, PB_AVX512BW},
        {{.leaf7_ebx = 1U << 31}, PB_AVX512VL},   {{.leaf7_ecx = 1U << 1}, PB_AVX512VBMI},
        {{.leaf7_ecx = 1U << 11}, PB_AVX512VNNI}, {{.leaf7_ecx = 1U << 8}, PB_GFNI},
        {{.leaf7_1_eax = 1U << 4}, PB_AVXVNNI},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        pb_x86_registers registers = cases[i].registers;
        registers.leaf1_ecx |= OSXSAVE | AVX;
        registers.xcr0 = everything.xcr0;
        assert_int_equal(pb_x86_features(&registers), cases[i].feature);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cpu_and_system_with_everything_have_every_x86_feature),
        cmocka_unit_test(avx2_is_unusable_without_osxsave_or_avx),
        cmocka_unit_test(registers_that_the_system_does_not_save_are_unusable),
        cmocka_unit_test(each_feature_follows_its_own_cpuid_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
