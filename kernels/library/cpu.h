// Feature detection apart from the instructions that feed it, so that tests can pose as any CPU.
#pragma once

#include "kernel.h"

typedef struct {
    uint32_t leaf1_ecx, leaf7_ebx, leaf7_ecx, leaf7_1_eax;
    uint32_t xcr0;
} pb_x86_registers;

PB_PUBLIC pb_features pb_x86_features(const pb_x86_registers *registers);
