// How a .cu file adds itself to the module. The Makefile defines PB_FORMAT and PB_VARIANT from its
// path.
#pragma once

#include "common/export.h"
#include "device.h"

#include <cuda/hardware.h>

// Begins the kernel pb_FORMAT_OP_VARIANT, whose argument is `work`. `resident` is as for PB_GLOBAL,
// and the rest are the last fields of a pb_device_kernel.
#define PB_DEVICE_KERNEL(op, threads, resident, piece, persistent, repack)                         \
    PB_GLOBAL(threads, resident) void PB_SYMBOL(op)(pb_device_work work);                          \
    static const pb_device_kernel op##_kernel = {PB_TEXT(PB_FORMAT),                               \
                                                 PB_TEXT(PB_VARIANT),                              \
                                                 PB_OP_##op,                                       \
                                                 (const void *)PB_SYMBOL(op),                      \
                                                 threads,                                          \
                                                 piece,                                            \
                                                 persistent,                                       \
                                                 repack};                                          \
    PB_ENLIST("pb_device_kernels", op##_entry, op##_kernel);                                       \
    PB_GLOBAL(threads, resident) void PB_SYMBOL(op)(pb_device_work work)

// Every load and store must be aligned to its size, or the kernel faults.
PB_DEVICE uint16_t load_2(const void *address) {
    return *(const uint16_t *)address;
}

PB_DEVICE uint32_t load_4(const void *address) {
    return *(const uint32_t *)address;
}

// Four bytes at an even address: blocks of 18, 34 and 54 bytes promise no more.
PB_DEVICE uint32_t load_4_even(const void *address) {
    return permute(load_2(address), load_2((const char *)address + 2), 0x5410);
}

// Byte i of `bytes`, less `bias`. Under the exponent of 2^23 a byte is already a float, so there
// is no conversion, and the subtraction that removes the 2^23 removes the bias too.
PB_DEVICE float unbiased_byte(uint32_t bytes, int i, int bias) {
    return float_of_bits(permute(bytes, 0x4b000000, 0x7540 + (uint32_t)i)) -
           (float)((1 << 23) + bias);
}
