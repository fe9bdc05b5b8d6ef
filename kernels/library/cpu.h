// The ISAs, and what this CPU has of them.
#pragma once

#include "kernel.h"

// Detection stands apart from the instructions that feed it, so that tests can pose as any CPU.
typedef struct {
    uint32_t leaf1_ecx, leaf7_ebx, leaf7_ecx, leaf7_1_eax;
    uint32_t xcr0;
} pb_x86_registers;

PB_PUBLIC pb_features pb_x86_features(const pb_x86_registers *registers);

// A row of isas.h.
typedef struct {
    const char *name;
    pb_features own_feature;
    unsigned colour;
} pb_isa;

PB_PUBLIC const pb_isa *pb_isas(void); // narrowest first; the last has no name
const pb_isa *pb_isa_of(const pb_kernel *kernel);
