#include "measure/ceiling.h"

#include <string.h>

// Weak, since each architecture builds only its own, and a scalar or auto ISA has none.
#define DECLARE(isa, ...) __attribute__((weak)) extern const CeilingLoops ceiling_loops_##isa;
PB_ISAS(DECLARE)

const CeilingLoops *ceiling_loops(pb_features features) {
#define ADDRESS(isa, ...) &ceiling_loops_##isa,
    const CeilingLoops *const all[] = {PB_ISAS(ADDRESS)}, *widest = NULL;
    for (size_t i = 0; i < sizeof all / sizeof(void *); i++)
        if (all[i] && !(all[i]->needs & ~features))
            widest = all[i];
    return widest;
}

const char *probe_name(Probe probe) {
    static const char *const names[PROBE_COUNT] = {"read",  "fill", "memset", "multiply",
                                                   "clock", "copy", "launch"};
    return names[probe];
}

bool probe_applies(Probe probe, pb_op op, const CeilingLoops *loops) {
    return probe == CLOCK || (op_of(op)->probes >> probe & 1 && (loops || probe == MEMSET));
}

bool probe_applies_on_device(Probe probe, pb_op op) {
    return probe == LAUNCH || op_of(op)->device_probes >> probe & 1;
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
        loops->multiply(call->n * call->rows * call->columns * times);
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
