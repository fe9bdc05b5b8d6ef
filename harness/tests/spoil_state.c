// Prints what the verifier's watch says of functions that each spoil one thing. It needs libc
// alone, so that it runs for Arm under an emulator too.
#include "verify/caller_state.h"

#include <stdio.h>

// Assembly that a careless author might leave behind.
#ifdef __x86_64__
#define SPOILERS(X)                                                                                \
    X(nothing, "xor %eax, %eax; xor %r11d, %r11d; xorps %xmm8, %xmm8")                             \
    X(rbx, "xor %ebx, %ebx")                                                                       \
    X(rbp, "mov %ebp, %ebp")                                                                       \
    X(r12, "xchg %r12, %r15")                                                                      \
    X(r13, "xor %r13d, %r13d")                                                                     \
    X(r14, "inc %r14")                                                                             \
    X(r15, "btc $63, %r15")                                                                        \
    X(stack, "push (%rsp)")                                                                        \
    X(direction, "std")                                                                            \
    X(floating, "stmxcsr -4(%rsp); xorl $0x40, -4(%rsp); ldmxcsr -4(%rsp)")                        \
    X(floating_x87, "fnstcw -2(%rsp); xorw $0x100, -2(%rsp); fldcw -2(%rsp)")                      \
    X(floating_mmx, "pxor %mm0, %mm0")
#else
#define SPOILERS(X)                                                                                \
    X(nothing, "mov x9, #0; mov v8.d[1], x9; movi v16.16b, #0")                                    \
    X(x19, "mov x19, #0")                                                                          \
    X(x28, "mov w28, w28")                                                                         \
    X(x29, "mov x29, sp")                                                                          \
    X(d8, "movi v8.16b, #0")                                                                       \
    X(d15, "fneg d15, d15")                                                                        \
    X(stack, "sub sp, sp, #16")                                                                    \
    X(floating, "mrs x9, fpcr; eor x9, x9, #0x2000000; msr fpcr, x9")
#endif

#define DEFINE(name, code)                                                                         \
    pb_unpack_fn spoil_##name;                                                                     \
    __asm__(".pushsection .text; .p2align 2; .globl spoil_" #name "; spoil_" #name ": " code       \
            "; ret; .popsection");
SPOILERS(DEFINE)

static void report(const char *name, pb_unpack_fn *spoiler) {
    const Kernel kernel = {.op = PB_UNPACK, .function.unpack = spoiler};
    const char *spoilt = call_watched(&kernel, &(Call){0});
    printf("%s: %s\n", name, spoilt ? spoilt : "nothing");
}

int main(void) {
#define REPORT(name, code) report(#name, spoil_##name);
    SPOILERS(REPORT)
}
