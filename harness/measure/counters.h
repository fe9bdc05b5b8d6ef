// Hardware counters through libpfm4 and perf_event_open, for the calling thread in user mode.
#pragma once

#include <perfmon/pfmlib_perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum { CYCLES, INSTRUCTIONS, FIRST_EXTRA_EVENT, MAX_EVENTS = 18 };

typedef struct {
    int cpu; // they count only while the thread runs there
    int count;
    char *names[MAX_EVENTS];
    struct perf_event_attr attributes[MAX_EVENTS];
    int files[MAX_EVENTS]; // -1 for an event that is not open
    int errors[MAX_EVENTS];
} Counters;

// Cycles, instructions, and the events in a comma-separated list. An unknown name is an error.
Counters *counters_new(const char *extra_events, int cpu);
void counters_free(Counters *counters);

void counters_open(Counters *counters);
void counters_close(Counters *counters);

// Which events cannot be counted here, why, and what to do; NULL if all can.
char *counters_problem(Counters *counters);

bool counters_count_cycles(Counters *counters);

const char *counter_error_advice(int error, bool cycles_count); // for an errno of perf_event_open

// Why the code that libpfm4 found for `name` in `table` would count something else, or NULL.
const char *event_misreading(const char *name, pfm_pmu_t table, bool on_efficiency_core);

typedef struct {
    uint64_t value, time_enabled, time_running;
} CounterReading;

void counters_read(const Counters *counters, CounterReading readings[MAX_EVENTS]);

// The count between two readings, scaled up if the event shared its counter. NAN if it never ran,
// and for no cycles or no instructions at all, which only a broken counter reads.
double counted_between(int event, const CounterReading *before, const CounterReading *after);
