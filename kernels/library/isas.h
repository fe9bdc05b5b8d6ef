// The instruction sets that kernels are built for, and the CPU features that those need. The
// Makefile, feature detection, dispatch, --without and the plots all read these two tables.
#pragma once

// clang-format off

// An architecture's ISAs go from narrowest to widest, one to a line. A row gives:
// - the name, which starts the name of a kernel's file. auto_NAME.c is built for each auto ISA;
// - the architecture, as the compiler names it;
// - the feature that `--without NAME` takes away;
// - the colour in plots: Okabe and Ito's palette, which colour-blind readers can tell apart;
// - an earlier ISA whose compiler flags it takes, and the flags that it adds.
#define PB_ISAS(ISA) \
    ISA(scalar,     any,     0,           0x8c8c8c, none,     "-fno-tree-vectorize -fno-tree-slp-vectorize") \
    ISA(autoavx2,   x86_64,  0,           0x8fcdf0, none,     "-mavx2 -mfma -mf16c -DPB_AUTO") \
    ISA(autoavx512, x86_64,  0,           0xf5c869, autoavx2, "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512") \
    ISA(avx2,       x86_64,  PB_AVX2,     0x0072b2, none,     "-mavx2 -mfma -mf16c") \
    ISA(avx2vnni,   x86_64,  PB_AVXVNNI,  0x003f66, avx2,     "-mavxvnni") \
    ISA(avx512bw,   x86_64,  PB_AVX512BW, 0xe69f00, avx2,     "-mavx512f -mavx512bw -mavx512dq -mavx512vl") \
    ISA(avx512,     x86_64,  PB_AVX512F,  0xd55e00, avx512bw, "-mavx512vbmi -mavx512vnni -mgfni") \
    ISA(autoneon,   aarch64, 0,           0x93dcc3, none,     "-DPB_AUTO") \
    ISA(neon,       aarch64, PB_NEON,     0x009e73, none,     "") \
    ISA(neondot,    aarch64, PB_DOTPROD,  0x005c43, neon,     "-march=armv8.2-a+dotprod") \
    ISA(neoni8mm,   aarch64, PB_I8MM,     0x003324, neon,     "-march=armv8.2-a+dotprod+i8mm")

// A row gives the feature's constant and name, the macro that a compiler defines when it may use
// the feature, and the word and bit in which the CPU reports it. On x86 it also names the registers
// that the operating system must save. Add rows only at the end: a feature's place is its bit in
// pb_features, which older builds share.
#define PB_FEATURES(X86, ARM) \
    X86(AVX2,       "avx2",       __AVX2__,              leaf7_ebx,   5,  YMM) \
    X86(FMA,        "fma",        __FMA__,               leaf1_ecx,   12, YMM) \
    X86(F16C,       "f16c",       __F16C__,              leaf1_ecx,   29, YMM) \
    X86(AVXVNNI,    "avxvnni",    __AVXVNNI__,           leaf7_1_eax, 4,  YMM) \
    X86(AVX512F,    "avx512f",    __AVX512F__,           leaf7_ebx,   16, ZMM) \
    X86(AVX512BW,   "avx512bw",   __AVX512BW__,          leaf7_ebx,   30, ZMM) \
    X86(AVX512DQ,   "avx512dq",   __AVX512DQ__,          leaf7_ebx,   17, ZMM) \
    X86(AVX512VL,   "avx512vl",   __AVX512VL__,          leaf7_ebx,   31, ZMM) \
    X86(AVX512VBMI, "avx512vbmi", __AVX512VBMI__,        leaf7_ecx,   1,  ZMM) \
    X86(AVX512VNNI, "avx512vnni", __AVX512VNNI__,        leaf7_ecx,   11, ZMM) \
    X86(GFNI,       "gfni",       __GFNI__,              leaf7_ecx,   8,  YMM) \
    ARM(NEON,       "neon",       __ARM_NEON,            AT_HWCAP,    1) \
    ARM(DOTPROD,    "dotprod",    __ARM_FEATURE_DOTPROD, AT_HWCAP,    20) \
    ARM(I8MM,       "i8mm",       __ARM_FEATURE_MATMUL_INT8, AT_HWCAP2, 13)

// clang-format on
