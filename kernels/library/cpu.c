#include "library/cpu.h"

#include <string.h>

#define NOT_HERE(...)

const pb_isa *pb_isas(void) {
#define ROW(name, architecture, own_feature, colour, ...) {#name, own_feature, colour},
    static const pb_isa isas[] = {PB_ISAS(ROW){0}};
    return isas;
}

const pb_isa *pb_isa_of(const pb_kernel *kernel) {
    const size_t length = strcspn(kernel->variant, "_");
    const pb_isa *isa = pb_isas();
    while (strncmp(isa->name, kernel->variant, length) != 0 || isa->name[length])
        isa++;
    return isa;
}

const char *pb_feature_name(int bit) {
#define NAME(name, text, ...) text,
    static const char *const names[PB_FEATURE_COUNT] = {PB_FEATURES(NAME, NAME)};
    return names[bit];
}

enum { OSXSAVE = 1 << 27, AVX = 1 << 28, YMM = 0x06, ZMM = YMM | 0xe0 };

static bool has_all(uint64_t word, uint64_t bits) {
    return (word & bits) == bits;
}

// CPUID says what the silicon has; XCR0 says which registers the operating system will save.
pb_features pb_x86_features(const pb_x86_registers *r) {
#define IF_USABLE(name, text, macro, word, bit, saved)                                             \
    (has_all(r->word, 1U << (bit)) && has_all(r->xcr0, saved) ? PB_##name : 0U) |
    return has_all(r->leaf1_ecx, OSXSAVE | AVX) ? PB_FEATURES(IF_USABLE, NOT_HERE) 0 : 0;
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
#define IF_REPORTED(name, text, macro, word, bit)                                                  \
    (has_all(getauxval(word), 1ULL << (bit)) ? PB_##name : 0U) |
    return PB_FEATURES(NOT_HERE, IF_REPORTED) 0;
}
#else
pb_features pb_cpu_features(void) {
    return 0;
}
#endif
