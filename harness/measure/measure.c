#include "measure/measure.h"

#include "measure/values.h"
#include "measure/worker.h"
#include "platform/fail.h"
#include "platform/process.h"
#include "platform/quotas.h"
#include "sources/catalog.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPARE_PROCESSES = 6 };

char *measure_memory_problem(const GPtrArray *groups) {
    const size_t on_host = available_memory();
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        const size_t available = group->gpu ? group->gpu->free_bytes : on_host;
        if (group_memory(group) > available - available / 8)
            return g_strdup_printf(
                "size '%s' does not fit in %smemory: %s %s needs %zu MiB, and %zu MiB is "
                "available",
                group->size.label, group->gpu ? "the GPU's " : "",
                group_baseline(group)->format->family, pb_op_name(group_baseline(group)->op),
                group_memory(group) >> 20, available >> 20);
    }
    return NULL;
}

void measure_check_memory(const GPtrArray *groups) {
    g_autofree char *problem = measure_memory_problem(groups);
    if (problem)
        fail("%s", problem);
}

double measure_default_seconds(guint groups) {
    return CLAMP(28.0 / groups, 0.2, 0.6);
}

static void run_worker(void *job, int process) {
    worker_run(job, process);
    if (fflush(((WorkerJob *)job)->records) != 0)
        system_failure("hand over the samples");
}

static void collect(const GPtrArray *groups, FILE *records) {
    rewind(records);
    for (SampleRecord record; fread(&record, sizeof record, 1, records) == 1;) {
        Group *group = groups->pdata[record.group];
        group_entrant(group, (guint)record.sample.entrant)->learns = record.sample.fresh;
        g_array_append_val(group->samples, record.sample);
    }
}

static void explain_end(Culprit *culprit, int status) {
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal && (!culprit->kernel || signal == SIGKILL))
        fail("the timing process died: %s", g_strsignal(signal));
    if (status != 0 && !culprit->kernel)
        fail("the timing process failed");
    if (culprit->kernel && !*culprit->report)
        g_snprintf(culprit->report, sizeof culprit->report,
                   "passed verification, then %s while it was being timed",
                   signal == SIGALRM ? "hung"
                   : signal          ? "crashed"
                                     : "exited");
}

// Samples go to memory, not a pipe: the parent must sleep while they are taken.
static void run_process(const GPtrArray *groups, const Conditions *conditions, int process,
                        Culprit *culprit) {
    FILE *records = fdopen(memfd_create("samples", MFD_CLOEXEC), "w+");
    if (!records)
        system_failure("make room for the samples");
    WorkerJob job = {groups, conditions, records, culprit};
    explain_end(culprit, process_wait(process_start(run_worker, &job, process)));
    if (!culprit->kernel)
        collect(groups, records);
    fclose(records);
}

static int processes_in(const Group *group) {
    int count = 0;
    for (guint i = 0; i < group->samples->len; i++)
        count += i == 0 || g_array_index(group->samples, Sample, i).process !=
                               g_array_index(group->samples, Sample, i - 1).process;
    return count;
}

// A group gets another process for each in which it had no undisturbed round, up to a limit.
static GPtrArray *groups_in_need(const GPtrArray *groups, int processes_run) {
    GPtrArray *needy = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        const int had = processes_in(groups->pdata[i]);
        if (had < PROCESSES && processes_run - had <= MIN(2 + had, SPARE_PROCESSES))
            g_ptr_array_add(needy, groups->pdata[i]);
    }
    return needy;
}

static void number_samples(Group *group) {
    if (processes_in(group) < PROCESSES)
        g_array_set_size(group->samples, 0);
    for (int i = 0, process = -1, previous = -1; i < (int)group->samples->len; i++) {
        Sample *sample = &g_array_index(group->samples, Sample, i);
        process += sample->process != previous;
        previous = sample->process;
        sample->process = process;
        sample->round = i / (int)group->entrants->len;
    }
}

static void prepare_values(const GPtrArray *groups, const Conditions *conditions,
                           Culprit *culprit) {
    g_autoptr(GHashTable) made =
        conditions->values ? g_hash_table_ref(conditions->values) : values_made_new();
    for (guint i = 0; i < groups->len && !culprit->kernel; i++) {
        Group *group = groups->pdata[i];
        const Layout *failed = values_prepare(group, conditions->seed, made);
        if (failed)
            *culprit = (Culprit){
                failed->like, group->size,
                "passed verification, then its repack crashed or hung on the timed weights"};
    }
}

Culprit *measure(GPtrArray *groups, const Conditions *conditions,
                 void (*progress)(int done, int total)) {
    Culprit *culprit = shared_new(sizeof *culprit);
    prepare_values(groups, conditions, culprit);
    for (int process = 0; !culprit->kernel; process++) {
        g_autoptr(GPtrArray) needy = groups_in_need(groups, process);
        if (needy->len == 0)
            break;
        if (progress && process < PROCESSES)
            progress(process, PROCESSES);
        run_process(needy, conditions, process, culprit);
    }
    if (progress)
        progress(PROCESSES, PROCESSES);
    for (guint i = 0; i < groups->len; i++)
        number_samples(groups->pdata[i]);
    Culprit *found = culprit->kernel ? g_memdup2(culprit, sizeof *culprit) : NULL;
    shared_free(culprit, sizeof *culprit);
    return found;
}

char *measure_drop_untimed(GPtrArray *groups) {
    const guint planned = groups->len;
    g_autofree char *example = NULL;
    for (guint i = planned; i-- > 0;) {
        const Group *group = groups->pdata[i];
        if (group->samples->len)
            continue;
        g_free(example);
        example = g_strdup_printf("%s %s at size %s", ranked_family(group->like),
                                  pb_op_name(group->like->op), size_title(&group->size));
        g_ptr_array_remove_index(groups, i);
    }
    if (!example)
        return NULL;
    return g_strdup_printf(
        "Cannot tell for %u of %u groups, such as %s: the threads kept losing their CPUs, so there "
        "are no figures. Stop other work, or try another --cpu or fewer --threads.",
        planned - groups->len, planned, example);
}
