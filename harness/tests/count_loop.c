// Usage: count_loop ITERATIONS [EVENTS]
// Counts a loop of two instructions with the harness's counters, and prints a line for each event.
#include "measure/counters.h"
#include "platform/machine.h"

#include <stdio.h>
#include <stdlib.h>

static void loop(long iterations) {
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1\nb.ne 1b" : "+r"(iterations) : : "cc");
#else
    __asm__ volatile("1: dec %0\njnz 1b" : "+r"(iterations) : : "cc");
#endif
}

int main(int argc, char **argv) {
    if (argc < 2)
        return 2;
    const long iterations = strtol(argv[1], NULL, 10);
    pin_this_thread(0);
    Counters *counters = counters_new(argv[2], 0);
    const char *problem = counters_problem(counters);
    if (problem)
        puts(problem);
    CounterReading before[MAX_EVENTS], after[MAX_EVENTS];
    counters_open(counters);
    counters_read(counters, before);
    loop(iterations);
    counters_read(counters, after);
    for (int i = 0; i < counters->count; i++)
        printf("%s %.0f\n", counters->names[i], counted_between(i, &before[i], &after[i]));
    return 0;
}
