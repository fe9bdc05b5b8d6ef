// The CPU features that this file's compiler flags allow, and so what its code may need.
#pragma once

#include "kernel.h"

// 1 if `macro` is defined as 1, else 0: only then does the pasted name expand to an extra argument.
#define PB_ENABLED(macro) PB_ENABLED_PASTE(macro)
#define PB_ENABLED_PASTE(value) PB_ENABLED_PICK(PB_ENABLED_MARK_##value 1, 0, 0)
#define PB_ENABLED_MARK_1 0,
#define PB_ENABLED_PICK(...) PB_ENABLED_SECOND(__VA_ARGS__)
#define PB_ENABLED_SECOND(first, second, ...) second

#define PB_COMPILED_FEATURES                                                                       \
    (PB_ENABLED(__AVX2__) * PB_AVX2 | PB_ENABLED(__FMA__) * PB_FMA |                               \
     PB_ENABLED(__F16C__) * PB_F16C | PB_ENABLED(__AVXVNNI__) * PB_AVXVNNI |                       \
     PB_ENABLED(__AVX512F__) * PB_AVX512F | PB_ENABLED(__AVX512BW__) * PB_AVX512BW |               \
     PB_ENABLED(__AVX512DQ__) * PB_AVX512DQ | PB_ENABLED(__AVX512VL__) * PB_AVX512VL |             \
     PB_ENABLED(__AVX512VBMI__) * PB_AVX512VBMI | PB_ENABLED(__AVX512VNNI__) * PB_AVX512VNNI |     \
     PB_ENABLED(__GFNI__) * PB_GFNI | PB_ENABLED(__ARM_NEON) * PB_NEON |                           \
     PB_ENABLED(__ARM_FEATURE_DOTPROD) * PB_DOTPROD)
