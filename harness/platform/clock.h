#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int64_t clock_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}
