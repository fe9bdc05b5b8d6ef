// Google Benchmark behind a C interface. It calibrates, repeats and interleaves; C does the timing.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name;
    double min_seconds; // of each repetition
    int repetitions;
    void (*begin)(void *context);     // before each batch of iterations, untimed
    double (*iterate)(void *context); // returns the seconds that it took
    void *context;
} ShimBenchmark;

void shim_run(const ShimBenchmark *benchmarks, int count);

#ifdef __cplusplus
}
#endif
