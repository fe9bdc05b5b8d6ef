#include "measure/worker.h"

#include "measure/benchmark_shim.h"
#include "measure/on_device.h"
#include "measure/workload.h"
#include "platform/clock.h"
#include "platform/placement.h"
#include "platform/process.h"

#include <math.h>
#include <omp.h>

// Long against the clock's 30 ns, short against interrupts and changes of frequency.
static const double sample_ns = 200000;
enum { HANG_SECONDS = 30 };

typedef struct {
    const WorkerJob *job;
    int process;
    const CeilingLoops *loops;
    Random random;
    uint8_t *arena, *device_arena;
    const Group *placed; // whose data is in the arena
    Workload workload;
} Worker;

typedef struct {
    Kernel kernel; // at this process's own address
    int64_t calls; // in a sample
} Runner;

typedef struct {
    Worker *worker;
    const Group *group;
    int index, rounds;
    Runner *runners;
    int *order;
} Contest;

static void call_directly(const Contest *contest, int index, const Call *call, int64_t times) {
    const Entrant *entrant = group_entrant(contest->group, (guint)index);
    if (entrant->kernel)
        kernel_call(&contest->runners[index].kernel, call, times);
    else
        probe_call(entrant->probe, contest->worker->loops, group_baseline(contest->group), call,
                   times);
}

// Each call ends at a barrier, as a layer of a model does.
static void call_in_threads(const Contest *contest, int index, const Call *call) {
    const int64_t tiles = (call->rows + PB_TILE_ROWS - 1) / PB_TILE_ROWS;
    const size_t row_bytes = pb_packed_bytes(group_baseline(contest->group)->format, call->n);
    // Always the whole team: OpenMP would end the spare threads, and their successors are not
    // pinned.
#pragma omp parallel num_threads(contest->worker->job->conditions->threads)
    {
        const int64_t thread = omp_get_thread_num(), threads = contest->group->threads;
        const int64_t first = MIN(tiles * thread / threads * PB_TILE_ROWS, call->rows);
        Call share = *call;
        share.rows = MIN(tiles * (thread + 1) / threads * PB_TILE_ROWS, call->rows) - first;
        share.input = (const char *)call->input + (size_t)first * row_bytes;
        share.output = (float *)call->output + first;
        if (thread < threads)
            call_directly(contest, index, &share, 1);
    }
}

static void call_entrant(const Contest *contest, int index, int64_t times) {
    const Group *group = contest->group;
    const Entrant *entrant = group_entrant(group, (guint)index);
    const bool threaded = group->threads > 1 && (entrant->kernel || entrant->probe != CLOCK);
    const int64_t together = group->output_slices == 1 && !threaded ? times : 1;
    for (int64_t done = 0; done < times; done += together) {
        const Call call = workload_next(&contest->worker->workload, group, entrant->layout);
        if (threaded)
            call_in_threads(contest, index, &call);
        else
            call_directly(contest, index, &call, together);
    }
}

static Sample take_device_sample(const Contest *contest, int index) {
    const Entrant *entrant = group_entrant(contest->group, (guint)index);
    const Call call = workload_next(&contest->worker->workload, contest->group, entrant->layout);
    Sample sample = {.entrant = index,
                     .process = contest->worker->process,
                     .calls = contest->runners[index].calls};
    sample.ns = fmax(
        device_time(contest->group, entrant, &call, sample.calls, contest->worker->job->running),
        1);
    for (int i = 0; i < MAX_EVENTS; i++)
        sample.counts[i] = NAN;
    return sample;
}

static Sample take_sample(const Contest *contest, int index) {
    if (contest->group->gpu)
        return take_device_sample(contest, index);
    const Conditions *conditions = contest->worker->job->conditions;
    const Counters *counters = conditions->counters;
    const Entrant *entrant = group_entrant(contest->group, (guint)index);
    const int64_t calls = contest->runners[index].calls;
    // Untimed calls bring back the entrant's code, tables and data, and wake its vector units.
    const int64_t warm_up = calls / 4 + (contest->group->output_slices == 1);
    *contest->worker->job->running = entrant->kernel;
    if (entrant->kernel || entrant->probe == READ)
        workload_refresh(&contest->worker->workload, contest->group, entrant->layout,
                         warm_up + calls, &conditions->caches);
    call_entrant(contest, index, warm_up);
    CounterReading before[MAX_EVENTS], after[MAX_EVENTS];
    counters_read(counters, before);
    const int64_t start = clock_ns();
    call_entrant(contest, index, calls);
    const int64_t end = clock_ns();
    counters_read(counters, after);
    *contest->worker->job->running = NULL;
    Sample sample = {.entrant = index,
                     .process = contest->worker->process,
                     .calls = calls,
                     .ns = (double)MAX(end - start, 1)};
    for (int i = 0; i < counters->count; i++)
        sample.counts[i] = counted_between(i, &before[i], &after[i]);
    return sample;
}

static void calibrate(Contest *contest) {
    const int64_t most = contest->group->gpu ? PB_DEVICE_MOST_CALLS : INT64_MAX;
    for (int i = 0; i < (int)contest->group->entrants->len; i++) {
        int64_t *calls = &contest->runners[i].calls;
        for (double ns = 0; ns < sample_ns / 16 && *calls < most;) {
            ns = take_sample(contest, i).ns;
            *calls = CLAMP((int64_t)((double)*calls * MIN(sample_ns / ns, 64) + 0.5), 1, most);
        }
    }
}

static void begin_batch(void *context) {
    Contest *contest = context;
    Worker *worker = contest->worker;
    watchdog_wind(HANG_SECONDS);
    // Refilling a set beyond the caches takes longer than its rounds, and its offsets hardly
    // matter.
    if (worker->placed != contest->group || contest->group->output_slices == 1)
        worker->workload = workload_place(
            contest->group, contest->group->gpu ? worker->device_arena : worker->arena,
            worker->job->conditions->offset, &worker->random);
    worker->placed = contest->group;
    if (contest->rounds == 0)
        calibrate(contest);
}

static double run_round(void *context) {
    Contest *contest = context;
    const int entrants = (int)contest->group->entrants->len;
    const int64_t start = clock_ns();
    watchdog_wind(HANG_SECONDS);
    random_shuffle(&contest->worker->random, contest->order, entrants);
    for (int position = 0; position < entrants; position++) {
        SampleRecord record = {contest->index, take_sample(contest, contest->order[position])};
        record.sample.position = position;
        fwrite(&record, sizeof record, 1, contest->worker->job->records);
    }
    contest->rounds++;
    return (double)(clock_ns() - start) * 1e-9;
}

static Contest contest_new(Worker *worker, int index) {
    const Group *group = worker->job->groups->pdata[index];
    const guint entrants = group->entrants->len;
    const Contest contest = {
        worker, group, index, 0, g_new0(Runner, entrants), g_new(int, entrants)};
    for (guint i = 0; i < entrants; i++) {
        const Kernel *kernel = group_entrant(group, i)->kernel;
        contest.order[i] = (int)i;
        contest.runners[i].calls = 1;
        if (kernel)
            contest.runners[i].kernel = *kernel;
        if (kernel && kernel->relocatable)
            contest.runners[i].kernel.function.address =
                relocated(kernel->function.address, random_bits(&worker->random));
    }
    return contest;
}

static ShimBenchmark benchmark_of(Contest *contest) {
    const int repetitions = contest->group->output_slices == 1 ? 2 : 1;
    // Google Benchmark overshoots its minimum by 40%, after shorter batches that find the count.
    const double seconds =
        contest->worker->job->conditions->seconds / (double)PROCESSES / (1.4 * repetitions + 0.5);
    return (ShimBenchmark){group_baseline(contest->group)->name,
                           seconds,
                           repetitions,
                           begin_batch,
                           run_round,
                           contest};
}

// Room for the largest of the groups on the GPU, or else of those on the CPU. NULL if there is
// none.
static uint8_t *arena_for(const GPtrArray *groups, bool on_gpu) {
    const Kernel *like = NULL;
    size_t memory = 0;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if ((group->gpu != NULL) == on_gpu) {
            like = group_baseline(group);
            memory = MAX(memory, group_memory(group));
        }
    }
    return !like ? NULL : on_gpu ? device_arena_new(like->device, memory) : arena_new(memory);
}

void worker_run(const WorkerJob *job, int process) {
    const Conditions *conditions = job->conditions;
    watchdog_wind(HANG_SECONDS); // before there are threads, which inherit its signal mask
    // Before pinning, so that the driver's threads do not share the timing thread's CPU.
    uint8_t *device_arena = arena_for(job->groups, true);
    if (conditions->threads > 1) {
        omp_set_dynamic(0);
#pragma omp parallel num_threads(conditions->threads)
        pin_this_thread(conditions->cpus[omp_get_thread_num()]);
    }
    pin_this_thread(conditions->cpus[0]);
    counters_open(conditions->counters);

    Worker worker = {.job = job,
                     .process = process,
                     .device_arena = device_arena,
                     .loops = ceiling_loops(conditions->features),
                     .random = random_new(conditions->seed, 100 + (uint64_t)process)};
    const guint count = job->groups->len;
    g_autofree Contest *contests = g_new(Contest, count);
    g_autofree ShimBenchmark *benchmarks = g_new(ShimBenchmark, count);
    for (guint i = 0; i < count; i++) {
        contests[i] = contest_new(&worker, (int)i);
        benchmarks[i] = benchmark_of(&contests[i]);
    }
    worker.arena = arena_for(job->groups, false);
    shim_run(benchmarks, (int)count);
    for (guint i = 0; i < count; i++) {
        g_free(contests[i].runners);
        g_free(contests[i].order);
    }
}
