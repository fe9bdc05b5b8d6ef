#include "measure/worker.h"

#include "measure/audit.h"
#include "measure/benchmark_shim.h"
#include "measure/on_device.h"
#include "measure/sample.h"
#include "platform/absence.h"
#include "platform/placement.h"
#include "platform/process.h"

#include <math.h>
#include <omp.h>

enum { SET_UP_SECONDS = 120, MOST_LOST_ROUNDS_IN_A_ROW = 3 };

// No kernel can read its input, or write its output, this many times as fast as a bare loop does.
// In a shorter call the bare loop's own set-up would count for too much.
enum { IMPOSSIBLE_SPEEDUP = 8, SHORTEST_JUDGED_CALL_BYTES = 4096, SECOND_LOOKS = 8 };

typedef struct {
    const WorkerJob *job;
    int process;
    ThreadUsage start;
    Random random;
    uint8_t *arena, *device_arena;
    Workload workload; // of the group whose data is in the arena
} Worker;

typedef struct {
    Worker *worker;
    const Group *group;
    int index;
    Runner *runners; // one for each entrant
    Runner bare;     // moves the bytes that every kernel must
    int *order;
    bool begun;
    int lost_rounds; // in a row
} Contest;

static double ns_per_call(const Sample *sample) {
    return sample->ns / (double)sample->calls;
}

static void check_possible(Contest *contest, const Runner *runner, const Sample *sample) {
    double ns = ns_per_call(sample);
    for (int look = 0; runner->entrant.kernel && IMPOSSIBLE_SPEEDUP * ns < contest->bare.call_ns;
         look++) {
        if (look == SECOND_LOOKS)
            runner_accuse(runner,
                          "too fast to be true: %.0f times as fast as a bare loop that only %s. "
                          "Does it skip calls that it has seen?",
                          contest->bare.call_ns / ns,
                          contest->bare.entrant.probe == READ ? "reads its input"
                                                              : "fills its output");
        Sample again;
        if (sample_take(&contest->bare, &again))
            contest->bare.call_ns = fmin(contest->bare.call_ns, ns_per_call(&again));
        if (sample_take(runner, &again))
            ns = ns_per_call(&again);
    }
}

static void calibrate_bare_loop(Contest *contest) {
    const Group *group = contest->group;
    Runner *bare = &contest->bare;
    const bool expands = op_expands(group->like->op);
    const size_t bytes = expands ? slice_output_bytes(group) : slice_input_bytes(group);
    bare->loops = ceiling_loops(pb_cpu_features()); // --without does not slow a user's kernel
    bare->entrant.probe = !expands ? READ : group->gpu || bare->loops ? FILL : MEMSET;
    if ((expands || group->gpu || bare->loops) && bytes >= SHORTEST_JUDGED_CALL_BYTES)
        sample_calibrate(bare);
}

static void find_learners(Contest *contest) {
    const guint entrants = contest->group->entrants->len;
    bool any = false;
    for (Runner *runner = contest->runners; runner < contest->runners + entrants; runner++)
        any |= runner->entrant.learns = runner->entrant.kernel && sample_shows_learning(runner);
    for (guint i = 0; contest->group->is_duel && i < entrants; i++)
        contest->runners[i].entrant.learns = any;
}

static void choose_waker(Contest *contest) {
    Runner *fastest = contest->runners, *end = fastest + contest->group->entrants->len;
    for (Runner *runner = fastest; runner < end; runner++)
        if (runner->entrant.kernel && runner->call_ns < fastest->call_ns)
            fastest = runner;
    for (Runner *runner = contest->runners; runner < end; runner++)
        runner->waker = fastest;
}

// A sample's first call is its slowest, so twins must spread that over as many calls.
static void match_calls(Runner twins[2]) {
    const int64_t most = MAX(twins[0].calls, twins[1].calls);
    if (most <= 2 * MIN(twins[0].calls, twins[1].calls))
        twins[0].calls = twins[1].calls = most;
}

static void prepare_runners(Contest *contest) {
    const Group *group = contest->group;
    const bool is_first = group->samples->len == 0;
    for (guint i = 0; is_first && i < group->entrants->len; i++)
        if (group_entrant(group, i)->kernel)
            audit_thoroughly(&contest->runners[i]);
    for (guint i = 0; i < group->entrants->len; i++) {
        if (!sample_calibrate(&contest->runners[i])) {
            contest->lost_rounds = MOST_LOST_ROUNDS_IN_A_ROW;
            return;
        }
    }
    if (group->is_duel)
        match_calls(contest->runners);
    choose_waker(contest);
    calibrate_bare_loop(contest);
    if (is_first)
        find_learners(contest);
}

static void begin_batch(void *context) {
    Contest *contest = context;
    Worker *worker = contest->worker;
    if (contest->lost_rounds == MOST_LOST_ROUNDS_IN_A_ROW)
        return;
    watchdog_wind(SET_UP_SECONDS);
    worker->job->culprit->size = contest->group->size;
    // Refilling a set beyond the caches takes longer than its rounds, and its offsets hardly
    // matter.
    if (worker->workload.group != contest->group || contest->group->output_slices == 1)
        worker->workload = workload_place(
            contest->group, contest->group->gpu ? worker->device_arena : worker->arena,
            worker->job->conditions->offset, &worker->random);
    if (!contest->begun)
        prepare_runners(contest);
    contest->begun = true;
}

static bool sample_everyone(Contest *contest, SampleRecord *records) {
    const int entrants = (int)contest->group->entrants->len;
    random_shuffle(&contest->worker->random, contest->order, entrants);
    for (int position = 0; position < entrants; position++) {
        const Runner *runner = &contest->runners[contest->order[position]];
        Sample *sample = &records[position].sample;
        if (!sample_take(runner, sample))
            return false;
        check_possible(contest, runner, sample);
        records[position].group = contest->index;
        sample->entrant = contest->order[position];
        sample->process = contest->worker->process;
        sample->position = position;
    }
    return true;
}

// While a thread waits for its CPU, others take its place in a shared last cache. Input can be
// brought back before each sample, but a cache-sized output stays slower to write.
static bool has_lost_last_cache(const Contest *contest) {
    const Worker *worker = contest->worker;
    return op_expands(contest->group->like->op) &&
           group_is_in_last_cache(contest->group, &worker->job->conditions->caches) &&
           4 * absence_since(&worker->start).ns > clock_ns() - worker->start.wall_ns;
}

// A round is kept whole or not at all. Returns its seconds, or for a contest that has been given
// up, enough of them to end its benchmark.
static double run_round(void *context) {
    Contest *contest = context;
    if (contest->lost_rounds == MOST_LOST_ROUNDS_IN_A_ROW)
        return contest->worker->job->conditions->seconds;
    const guint entrants = contest->group->entrants->len;
    g_autofree SampleRecord *records = g_new(SampleRecord, entrants);
    const int64_t start = clock_ns();
    const bool whole = sample_everyone(contest, records) && !has_lost_last_cache(contest);
    if (whole)
        fwrite(records, sizeof *records, entrants, contest->worker->job->records);
    contest->lost_rounds = whole ? 0 : contest->lost_rounds + 1;
    return (double)(clock_ns() - start) * 1e-9;
}

static Runner runner_new(Worker *worker, const Group *group, const Entrant *entrant) {
    const Conditions *conditions = worker->job->conditions;
    Runner runner = {group,
                     conditions,
                     &worker->workload,
                     &worker->random,
                     worker->job->culprit,
                     *entrant,
                     .loops = ceiling_loops(conditions->features)};
    Kernel *kernel = &runner.kernel;
    if (entrant->kernel)
        *kernel = *entrant->kernel;
    if (kernel->relocatable)
        kernel->function.address =
            relocated(kernel->function.address, random_bits(&worker->random));
    if (kernel->relocatable && kernel->repack)
        kernel->repack = (pb_repack_fn *)relocated((void *)kernel->repack, 0);
    return runner;
}

static Contest contest_new(Worker *worker, int index) {
    const Group *group = worker->job->groups->pdata[index];
    const guint entrants = group->entrants->len;
    const Contest contest = {worker,
                             group,
                             index,
                             g_new(Runner, entrants),
                             runner_new(worker, group, &(Entrant){0}),
                             .order = g_new(int, entrants)};
    for (guint i = 0; i < entrants; i++) {
        contest.order[i] = (int)i;
        contest.runners[i] = runner_new(worker, group, group_entrant(group, i));
    }
    return contest;
}

static ShimBenchmark benchmark_of(Contest *contest) {
    const int repetitions =
        contest->group->output_slices == 1 && !group_has_long_calls(contest->group) ? 2 : 1;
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
    bool is_model = false; // for which llama.cpp asks for no huge pages
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if ((group->gpu != NULL) == on_gpu) {
            like = group_baseline(group);
            memory = MAX(memory, group_memory(group));
            is_model |= group->size.walked_bytes > 0;
        }
    }
    return !like    ? NULL
           : on_gpu ? device_arena_new(like->device, memory)
                    : arena_new(memory, !is_model);
}

static void start_team(const WorkerJob *job) {
    int threads = 1;
    for (guint i = 0; i < job->groups->len; i++)
        threads = MAX(threads, ((const Group *)job->groups->pdata[i])->threads);
    omp_set_dynamic(0);
    omp_set_num_threads(threads);
#pragma omp parallel
    pin_this_thread(job->conditions->cpus[omp_get_thread_num()]);
}

void worker_run(const WorkerJob *job, int process) {
    const Conditions *conditions = job->conditions;
    watchdog_wind(SET_UP_SECONDS); // before there are threads, which inherit its signal mask
    // Before pinning, so that the driver's threads do not share the timing thread's CPU.
    uint8_t *device_arena = arena_for(job->groups, true);
    start_team(job);
    counters_open(conditions->counters);

    Worker worker = {.job = job,
                     .process = process,
                     .start = thread_usage(),
                     .device_arena = device_arena,
                     .random = random_new(conditions->seed, 100 * ((uint64_t)conditions->pass + 1) +
                                                                (uint64_t)process)};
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
