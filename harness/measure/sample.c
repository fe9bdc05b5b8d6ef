#include "measure/sample.h"

#include "measure/audit.h"
#include "measure/on_device.h"
#include "measure/values.h"
#include "platform/absence.h"

#include <math.h>
#include <omp.h>

// Long against the clock's 30 ns, short against interrupts and changes of frequency.
static const double sample_ns = 200000;
// A sample this long may never fit between two turns of another process.
static const double long_sample_ns = 1000000;
static const double lull_ns = 1500000, waking_ns = 1500000;
static const double harmless_absence = 0.03, harmless_learning = 0.04;
enum { MOST_ATTEMPTS = 6, MOST_FRESH_CALLS = 32, CALLS_TO_TEST_LEARNING = 8 };

static _Thread_local ThreadUsage usage_before;

static void begin_attendance(const Runner *runner) {
#pragma omp parallel if (runner_threads(runner) > 1)
    usage_before = thread_usage();
}

static Absence longest_absence(const Runner *runner) {
    if (runner_threads(runner) == 1)
        return absence_since(&usage_before);
    int64_t ns = 0;
#pragma omp parallel reduction(max : ns)
    ns = absence_since(&usage_before).ns;
    return (Absence){ns, 0}; // the others waited for only some of it
}

// Adds to the sample the time and counts of so many calls, and checks the last.
static bool time_calls(const Runner *runner, int64_t calls, Sample *sample) {
    const Counters *counters = runner->conditions->counters;
    const Call last = workload_peek(runner->workload, runner->entrant.layout, calls - 1);
    const Spot spot = runner->entrant.kernel ? audit_poison(runner, &last) : (Spot){0};
    CounterReading before[MAX_EVENTS], after[MAX_EVENTS];
    begin_attendance(runner);
    counters_read(counters, before);
    const int64_t start = clock_ns();
    if (runner->group->output_slices == 1)
        runner_call(runner, &last, calls);
    else
        runner_call_next(runner, calls);
    double ns = (double)(clock_ns() - start);
    counters_read(counters, after);
    const Absence absence = longest_absence(runner);
    if (runner->entrant.kernel)
        audit_spot(runner, &spot);
    bool attended = (double)absence.ns <= harmless_absence * fmax(ns, sample_ns);
    if (!attended && (double)absence.present_ns > long_sample_ns) {
        ns = fmin(ns, (double)absence.present_ns);
        attended = true;
    }
    sample->ns += ns;
    for (int i = 0; i < counters->count; i++)
        sample->counts[i] += counted_between(i, &before[i], &after[i]);
    return attended;
}

static void load_values(const Runner *runner, int64_t origin) {
    workload_restart(runner->workload, runner->entrant.layout, origin);
}

// The values after those that the buffer holds.
static int64_t next_origin(const Runner *runner) {
    return runner->workload->origins[runner->entrant.layout] + call_stride(runner->group);
}

static double clock_cost_ns(void) {
    enum { READINGS = 32 };
    static double cost;
    for (int attempt = cost > 0 ? 5 : 0; attempt < 5; attempt++) {
        const int64_t start = clock_ns();
        for (int i = 1; i < READINGS; i++)
            clock_ns();
        const double each = (double)(clock_ns() - start) / READINGS;
        cost = attempt ? fmin(cost, each) : each;
    }
    return cost;
}

// The copy that brought the values has pushed parts of the buffers out of their cache.
static bool time_call_alone(const Runner *runner, Sample *sample) {
    const Call call = workload_peek(runner->workload, runner->entrant.layout, 0);
    runner_touch(runner, &call);
    sample->ns -= clock_cost_ns();
    return time_calls(runner, 1, sample);
}

static bool time_on_fresh_values(const Runner *runner, Sample *sample) {
    sample->calls = MIN(sample->calls, MOST_FRESH_CALLS);
    bool attended = true;
    for (int64_t i = 0; i < sample->calls && attended; i++) {
        load_values(runner, next_origin(runner));
        attended = time_call_alone(runner, sample);
    }
    return attended;
}

static void time_on_device(const Runner *runner, Sample *sample) {
    const Call call = workload_next(runner->workload, runner->entrant.layout);
    const Spot spot = runner->entrant.kernel ? audit_poison(runner, &call) : (Spot){0};
    sample->ns = device_time(runner->group, &runner->entrant, &call, sample->calls,
                             &runner->culprit->kernel);
    if (runner->entrant.kernel)
        audit_spot(runner, &spot);
    for (int i = 0; i < MAX_EVENTS; i++)
        sample->counts[i] = NAN;
}

// After some milliseconds with little vector work, a core may run such work slowly for a while: on
// Zen 3, at three quarters of its speed for a millisecond. So a slow entrant, or another process,
// would handicap the next. The group's fastest kernel ends that first.
static void wake_vector_units(const Runner *runner) {
    static int64_t awake_at;
    if (!runner->waker || fmax(runner->call_ns, runner->waker->call_ns) > long_sample_ns)
        return;
    if ((double)(clock_ns() - awake_at) > lull_ns) {
        runner_enter(runner->waker);
        for (const int64_t start = clock_ns(); (double)(clock_ns() - start) < waking_ns;)
            runner_call_next(runner->waker, runner->waker->calls);
        runner_enter(runner);
    }
    awake_at = clock_ns();
}

static bool takes_long(const Runner *runner) {
    return group_has_long_calls(runner->group) &&
           (runner->entrant.kernel || runner->entrant.probe == MULTIPLY);
}

// Untimed calls bring back the entrant's code, tables and data. From DRAM they must also last until
// the prefetchers have forgotten the entrant before, unless that is a twin.
static void warm_up(const Runner *runner) {
    const Group *group = runner->group;
    const Entrant *entrant = &runner->entrant;
    const Caches *caches = &runner->conditions->caches;
    const bool uses_buffers =
        entrant->kernel || (entrant->probe != CLOCK && entrant->probe != MULTIPLY);
    if (takes_long(runner))
        return;
    if (group->output_slices == 1 || !uses_buffers) {
        runner_call_next(runner, runner->calls / 4 + 1);
    } else if (group_is_in_last_cache(group, caches)) {
        runner_call_next(runner, runner->calls / 4);
        workload_refresh(runner->workload, entrant->layout, runner->calls, caches);
    } else if (runner->call_ns < long_sample_ns) {
        runner_call_next(runner, group->is_duel ? runner->calls / 4 : 2 * runner->calls);
    }
}

static bool attempt_sample(const Runner *runner, Sample *sample) {
    const Entrant *entrant = &runner->entrant;
    *sample = (Sample){.calls = runner->calls, .fresh = entrant->learns};
    if (runner->group->gpu) {
        time_on_device(runner, sample);
        return true;
    }
    wake_vector_units(runner);
    warm_up(runner);
    return entrant->learns ? time_on_fresh_values(runner, sample)
                           : time_calls(runner, runner->calls, sample);
}

bool sample_take(const Runner *runner, Sample *sample) {
    bool attended = false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !attended; attempt++) {
        runner_enter(runner);
        attended = attempt_sample(runner, sample);
    }
    runner_leave(runner);
    sample->ns = fmax(round(sample->ns), 1);
    return attended;
}

bool sample_calibrate(Runner *runner) {
    Sample last;
    const int64_t most = runner->group->gpu       ? PB_DEVICE_MOST_CALLS
                         : runner->entrant.learns ? MOST_FRESH_CALLS
                                                  : INT64_MAX;
    runner->calls = 1;
    if (takes_long(runner)) {
        runner->call_ns = INFINITY;
        return true;
    }
    do {
        if (!sample_take(runner, &last))
            return false;
        const double wanted = (double)runner->calls * MIN(sample_ns / last.ns, 64);
        runner->calls = CLAMP((int64_t)(wanted + 0.5), 1, most);
    } while (last.ns < sample_ns / 16 && runner->calls < most);
    runner->call_ns = last.ns / (double)last.calls;
    return true;
}

// Both kinds of call follow the same two copies, so that they find the caches alike.
static double time_alone(const Runner *runner, bool on_new_values) {
    const int64_t known = runner->workload->origins[runner->entrant.layout];
    const int64_t stride = next_origin(runner) - known;
    Sample sample = {0};
    for (int64_t i = 0; i < CLAMP(runner->calls, 2, CALLS_TO_TEST_LEARNING); i++) {
        const int64_t unknown = known + stride * random_between(runner->random, 1, 1 << 20);
        load_values(runner, on_new_values ? known : unknown);
        load_values(runner, on_new_values ? unknown : known);
        if (!time_call_alone(runner, &sample))
            sample.ns = NAN;
    }
    load_values(runner, known);
    return sample.ns;
}

bool sample_shows_learning(const Runner *runner) {
    const Group *group = runner->group;
    if (group->gpu || group->output_slices > 1 || group_has_long_calls(group) ||
        call_weights(group) > group->pattern_weights / 2)
        return false;
    enum { MOST_TRIALS = 16, VOTES_FOR = 5, VOTES_AGAINST = 2 };
    int in_favour = 0, against = 0;
    for (int trial = 0;
         trial < MOST_TRIALS && in_favour < VOTES_FOR && against < VOTES_AGAINST + in_favour / 2;
         trial++) {
        runner_enter(runner);
        runner_call_next(runner, runner->calls);
        const double known = time_alone(runner, false), gain = time_alone(runner, true) / known - 1;
        in_favour += gain > harmless_learning;
        against += gain <= harmless_learning;
    }
    runner_leave(runner);
    return in_favour > against;
}
