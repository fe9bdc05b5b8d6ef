// The GPU's limits: bare loops of 16-byte loads and stores, four to a thread.
#include "cuda/probes.h"

#include "cuda/export.h"

const char pb_device_compiler[] = PB_DEVICE_COMPILER;

enum { THREADS = 256, STEPS = 4, PIECE = THREADS * STEPS * 16 };

#define PROBE(name, threads)                                                                       \
    PB_GLOBAL(threads, 8) void pb_##name(pb_device_work work);                                     \
    const pb_device_kernel pb_probe_##name = {                                                     \
        NULL, #name, PB_OP_COUNT, (const void *)pb_##name, threads, PIECE, false, NULL};           \
    PB_GLOBAL(threads, 8) void pb_##name(pb_device_work work)

PB_DEVICE int64_t offset_of(unsigned t, unsigned step) {
    return block_index() * PIECE + (step * THREADS + t) * 16;
}

PB_DEVICE void load_steps(const pb_device_work *work, unsigned t, uint32_t words[STEPS][4]) {
    PB_UNROLLED
    for (unsigned step = 0; step < STEPS; step++)
        if (offset_of(t, step) + 16 <= work->n)
            stream_16((const char *)work->input + offset_of(t, step), words[step]);
}

PB_DEVICE void store_steps(const pb_device_work *work, unsigned t, uint32_t words[STEPS][4]) {
    PB_UNROLLED
    for (unsigned step = 0; step < STEPS; step++) {
        float values[4];
        PB_UNROLLED
        for (int i = 0; i < 4; i++)
            values[i] = float_of_bits(words[step][i]);
        if (offset_of(t, step) + 16 <= work->n)
            store_16((char *)work->output + offset_of(t, step), values);
    }
}

PROBE(read, THREADS) {
    PB_EACH_THREAD(t) {
        uint32_t words[STEPS][4] = {{0}}, mixed = 0;
        load_steps(&work, t, words);
        PB_UNROLLED
        for (int i = 0; i < 4 * STEPS; i++)
            mixed ^= words[i / 4][i % 4];
        if (mixed == 0x9e3779b9) // all but never, yet the loads must happen
            *(uint32_t *)work.output = mixed;
    }
}

PROBE(fill, THREADS) {
    PB_EACH_THREAD(t) {
        uint32_t words[STEPS][4];
        PB_UNROLLED
        for (unsigned i = 0; i < 4 * STEPS; i++)
            words[i / 4][i % 4] = t * 0x9e3779b9;
        store_steps(&work, t, words);
    }
}

PROBE(copy, THREADS) {
    PB_EACH_THREAD(t) {
        uint32_t words[STEPS][4] = {{0}};
        load_steps(&work, t, words);
        store_steps(&work, t, words);
    }
}

PROBE(empty, 32) {
    (void)work;
}

PROBE(hold, 32) {
    for (const int64_t start = clock_cycles(); clock_cycles() - start < work.rows;) {
    }
}
