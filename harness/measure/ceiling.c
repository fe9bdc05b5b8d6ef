#include "measure/ceiling.h"

#include <string.h>

// Weak, since each architecture builds only its own.
__attribute__((weak)) extern const CeilingLoops ceiling_loops_avx512, ceiling_loops_avx512bw,
    ceiling_loops_avx2vnni, ceiling_loops_avx2, ceiling_loops_neondot, ceiling_loops_neon;

const CeilingLoops *ceiling_loops(pb_features features) {
    const CeilingLoops *const widest_first[] = {&ceiling_loops_avx512,   &ceiling_loops_avx512bw,
                                                &ceiling_loops_avx2vnni, &ceiling_loops_avx2,
                                                &ceiling_loops_neondot,  &ceiling_loops_neon};
    for (size_t i = 0; i < sizeof widest_first / sizeof(void *); i++)
        if (widest_first[i] && !(widest_first[i]->needs & ~features))
            return widest_first[i];
    return NULL;
}

const char *probe_name(Probe probe) {
    static const char *const names[PROBE_COUNT] = {"read",  "fill", "memset", "multiply",
                                                   "clock", "copy", "launch"};
    return names[probe];
}

bool probe_applies(Probe probe, pb_op op, const CeilingLoops *loops) {
    const bool expands = op_expands(op);
    switch (probe) {
    case READ:
        return loops && !expands;
    case FILL:
        return loops && expands;
    case MEMSET:
        return expands;
    case MULTIPLY:
        return loops && op_multiplies(op);
    default:
        return probe == CLOCK;
    }
}

bool probe_applies_on_device(Probe probe, pb_op op) {
    return probe == LAUNCH || (op_multiplies(op) ? probe == READ : probe == FILL || probe == COPY);
}

// The addend is a register that the compiler cannot see: some CPUs add constants in no time at all.
static void run_clock_chain(void) {
    uint64_t sum = 0, addend = 1;
    __asm__ volatile("" : "+r"(addend));
#pragma GCC unroll 32
    for (int i = 0; i < CLOCK_CYCLES; i++) {
        sum += addend;
        __asm__ volatile("" : "+r"(sum));
    }
}

void probe_call(Probe probe, const CeilingLoops *loops, const Kernel *like, const Call *call,
                int64_t times) {
    const size_t in = (size_t)call->rows * input_bytes(like->format, like->op, call->n);
    const size_t out = (size_t)call->rows * output_bytes(like->format, like->op, call->n);
    if (probe == MULTIPLY) {
        loops->multiply(call->n * call->rows * times);
        return;
    }
    while (times--) {
        if (probe == READ)
            loops->read(call->input, in);
        else if (probe == FILL)
            loops->fill(call->output, out);
        else if (probe == MEMSET)
            memset(call->output, 1, out);
        else
            run_clock_chain();
        __asm__ volatile("" ::: "memory");
    }
}
