#include "measure/measure.h"

#include "measure/worker.h"
#include "measure/workload.h"
#include "platform/fail.h"
#include "platform/process.h"
#include "platform/quotas.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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

static void collect(GPtrArray *groups, FILE *records) {
    rewind(records);
    for (SampleRecord record; fread(&record, sizeof record, 1, records) == 1;) {
        Group *group = groups->pdata[record.group];
        record.sample.round = (int)(group->samples->len / group->entrants->len);
        g_array_append_val(group->samples, record.sample);
    }
}

const Kernel *measure(GPtrArray *groups, const Conditions *conditions,
                      void (*progress)(int done, int total)) {
    for (guint i = 0; i < groups->len; i++)
        workload_prepare(groups->pdata[i], conditions->seed);
    // Samples go to memory, not a pipe: the parent must sleep while they are taken.
    FILE *records = fdopen(memfd_create("samples", MFD_CLOEXEC), "w+");
    if (!records)
        system_failure("make room for the samples");
    const Kernel **running = shared_new(sizeof(void *));
    WorkerJob job = {groups, conditions, records, running};
    for (int process = 0; process < PROCESSES && !*running; process++) {
        if (progress)
            progress(process, PROCESSES);
        const int status = process_wait(process_start(run_worker, &job, process));
        if (WIFSIGNALED(status) && (!*running || WTERMSIG(status) == SIGKILL))
            fail("the timing process died: %s", g_strsignal(WTERMSIG(status)));
        if (status != 0 && !*running)
            fail("the timing process failed");
    }
    if (progress)
        progress(PROCESSES, PROCESSES);
    const Kernel *culprit = *running;
    if (!culprit)
        collect(groups, records);
    for (guint i = 0; i < groups->len && !culprit; i++)
        if (((const Group *)groups->pdata[i])->samples->len == 0)
            fail("the timing process ended without timing every group");
    fclose(records);
    shared_free(running, sizeof(void *));
    return culprit;
}
