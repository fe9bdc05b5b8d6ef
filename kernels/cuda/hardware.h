// All that a kernel asks of CUDA. The rest is plain C, so the tests can put a header of their own
// in this one's place, and run every thread of a kernel on the host.
#pragma once

#include <stdint.h>

#define PB_DEVICE static __device__ __forceinline__
#define PB_HOST_DEVICE static __host__ __device__ __forceinline__
#define PB_DEVICE_TABLE static __device__ const
#define PB_SHARED static __shared__
#define PB_UNROLLED _Pragma("unroll")
#define PB_ROLLED _Pragma("unroll 1")

// `resident` thread blocks must fit on a multiprocessor, which limits the registers.
#define PB_GLOBAL(threads, resident) extern "C" __global__ __launch_bounds__(threads, resident)

#define PB_DEVICE_COMPILER                                                                         \
    "nvcc " PB_TEXT(__CUDACC_VER_MAJOR__) "." PB_TEXT(__CUDACC_VER_MINOR__) "." PB_TEXT(           \
        __CUDACC_VER_BUILD__)

// Each thread of the thread block runs the next statement. Two that share data need a barrier
// between them.
#define PB_EACH_THREAD(t) for (unsigned t = threadIdx.x, once = 1; once; once = 0)

PB_DEVICE void barrier(void) {
    __syncthreads();
}

PB_DEVICE int64_t block_index(void) {
    return blockIdx.x;
}

PB_DEVICE int64_t block_count(void) {
    return gridDim.x;
}

PB_DEVICE int64_t clock_cycles(void) {
    return clock64();
}

PB_DEVICE float float_of_bits(uint32_t bits) {
    return __uint_as_float(bits);
}

PB_DEVICE float float_of_half(uint16_t half) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
}

// Nibble i of `picks` chooses byte i of the result: 0 to 3 from a, 4 to 7 from b. Adding 8 spreads
// that byte's sign instead, which __byte_perm would mask off.
PB_DEVICE uint32_t permute(uint32_t a, uint32_t b, uint32_t picks) {
    uint32_t bytes;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(a), "r"(b), "r"(picks));
    return bytes;
}

// `sum` plus four products of bytes, each side signed (s) or unsigned (u).
PB_DEVICE int dp4a_ss(uint32_t a, uint32_t b, int sum) {
    return __dp4a((int)a, (int)b, sum);
}

PB_DEVICE int dp4a_us(uint32_t a, uint32_t b, int sum) {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

PB_DEVICE uint32_t dp4a_uu(uint32_t a, uint32_t b, uint32_t sum) {
    return __dp4a(a, b, sum);
}

// `sum` plus both signed halves of a word.
PB_DEVICE int add_halves(uint32_t halves, int sum) {
    return __dp2a_lo((int)halves, 0x0101, sum);
}

// For data that is read once: it stays out of L1, and leaves that to the activations.
PB_DEVICE void stream_16(const void *address, uint32_t words[4]) {
    asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "l"(__cvta_generic_to_global(address))
                 : "memory");
}

// Left alone, the assembler moves each load down to its first use, and so waits for them one after
// another. No load crosses this in either direction, unless it is marked read-only (__ldg).
PB_DEVICE void issue_loads(void) {
    __syncwarp(__activemask());
}

// As plain C, the compiler could split it, and merge it with a branch for unaligned addresses.
PB_DEVICE void store_16(void *address, const float values[4]) {
    asm volatile("st.global.v4.f32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(__cvta_generic_to_global(address)), "f"(values[0]), "f"(values[1]),
                   "f"(values[2]), "f"(values[3])
                 : "memory");
}
