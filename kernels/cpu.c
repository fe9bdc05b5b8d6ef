#include "cpu.h"

const char *pb_feature_name(int bit) {
    static const char *const names[PB_FEATURE_COUNT] = {
        "avx2",     "fma",        "f16c",       "avxvnni", "avx512f", "avx512bw", "avx512dq",
        "avx512vl", "avx512vbmi", "avx512vnni", "gfni",    "neon",    "dotprod"};
    return names[bit];
}

static pb_features if_bit(uint32_t word, int bit, pb_features feature) {
    return word >> bit & 1 ? feature : 0;
}

enum { OSXSAVE = 1 << 27, AVX = 1 << 28, YMM_STATE = 0x06, ZMM_STATE = 0xe0 };

// CPUID says what the silicon has; XCR0 says which registers the operating system will save.
pb_features pb_x86_features(const pb_x86_registers *r) {
    if ((r->leaf1_ecx & (OSXSAVE | AVX)) != (OSXSAVE | AVX) || (r->xcr0 & YMM_STATE) != YMM_STATE)
        return 0;
    const pb_features ymm = if_bit(r->leaf7_ebx, 5, PB_AVX2) | if_bit(r->leaf1_ecx, 12, PB_FMA) |
                            if_bit(r->leaf1_ecx, 29, PB_F16C) | if_bit(r->leaf7_ecx, 8, PB_GFNI) |
                            if_bit(r->leaf7_1_eax, 4, PB_AVXVNNI);
    if ((r->xcr0 & ZMM_STATE) != ZMM_STATE)
        return ymm;
    return ymm | if_bit(r->leaf7_ebx, 16, PB_AVX512F) | if_bit(r->leaf7_ebx, 17, PB_AVX512DQ) |
           if_bit(r->leaf7_ebx, 30, PB_AVX512BW) | if_bit(r->leaf7_ebx, 31, PB_AVX512VL) |
           if_bit(r->leaf7_ecx, 1, PB_AVX512VBMI) | if_bit(r->leaf7_ecx, 11, PB_AVX512VNNI);
}

#if defined(__x86_64__)
#include <cpuid.h>

pb_features pb_cpu_features(void) {
    pb_x86_registers r = {0};
    uint32_t last_subleaf = 0, unused;
    __get_cpuid(1, &unused, &unused, &r.leaf1_ecx, &unused);
    __get_cpuid_count(7, 0, &last_subleaf, &r.leaf7_ebx, &r.leaf7_ecx, &unused);
    if (last_subleaf >= 1)
        __get_cpuid_count(7, 1, &r.leaf7_1_eax, &unused, &unused, &unused);
    if (r.leaf1_ecx & OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(r.xcr0), "=d"(unused) : "c"(0));
    return pb_x86_features(&r);
}
#elif defined(__aarch64__)
#include <sys/auxv.h>

pb_features pb_cpu_features(void) {
    const unsigned long capabilities = getauxval(AT_HWCAP);
    return (capabilities & HWCAP_ASIMD ? PB_NEON : 0) |
           (capabilities & HWCAP_ASIMDDP ? PB_DOTPROD : 0);
}
#else
pb_features pb_cpu_features(void) {
    return 0;
}
#endif
