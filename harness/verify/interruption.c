#include "verify/interruption.h"

#include "inputs/generate.h"
#include "platform/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// A kernel may hold a lock, which keeps the rival waiting until the first call has ended.
enum { PATIENCE_NS = 200000000, SECOND_NS = 1000000000 };

static const Sandbox *locked;
static Call rival_call;
static pthread_t rival;
static atomic_bool rival_is_out;
static _Thread_local void *last_fault;

static uint8_t *view_of(Buffer buffer) {
    const Guarded *guarded = &locked->buffers[buffer];
    return buffer == OUTPUT ? guarded->writable : (uint8_t *)(uintptr_t)guarded->read_only;
}

static void set_access(Buffer buffer, void *start, size_t bytes, bool open) {
    const int usual = buffer == OUTPUT ? PROT_READ | PROT_WRITE : PROT_READ;
    if (mprotect(start, bytes, open ? usual : PROT_NONE) != 0)
        system_failure("protect a buffer");
}

static void set_all_access(bool open) {
    for (Buffer b = 0; b < BUFFER_COUNT; b++)
        set_access(b, view_of(b), locked->buffers[b].bytes, open);
}

static Call make_rival_call(const Kernel *kernel, int64_t n, int64_t rows, int64_t columns) {
    static _Alignas(8) uint8_t buffers[BUFFER_COUNT][TRIAL_BYTES];
    Random random = random_new(0, 4);
    generate_input(&random, kernel->format, kernel->op, buffers[INPUT], n * rows);
    if (op_takes_batch(kernel->op))
        generate_floats(&random, (float *)buffers[ACTIVATIONS], n * columns, 1);
    else if (op_multiplies(kernel->op))
        generate_blocks(&random, kernel->format->activations, buffers[ACTIVATIONS], n);
    if (kernel->repack)
        kernel->repack(n, rows, buffers[INPUT], buffers[REPACKED]);
    return (Call){n,
                  rows,
                  buffers[kernel->repack ? REPACKED : INPUT],
                  buffers[ACTIVATIONS],
                  buffers[OUTPUT],
                  columns,
                  rows};
}

void interruption_begin(const Sandbox *sandbox) {
    rival_call = make_rival_call(sandbox->kernel, sandbox->trial.n, sandbox->trial.rows,
                                 sandbox->trial.columns);
    locked = sandbox;
    last_fault = NULL;
    set_all_access(false);
}

void interruption_end(void) {
    set_all_access(true);
    if (atomic_exchange(&rival_is_out, false))
        pthread_join(rival, NULL);
    locked = NULL;
}

static void *call_as_rival(void *unused) {
    kernel_call(locked->kernel, &rival_call, 1);
    return unused;
}

static void let_rival_run(void) {
    if (atomic_exchange(&rival_is_out, true))
        return;
    errno = pthread_create(&rival, NULL, call_as_rival, NULL);
    if (errno)
        system_failure("start a thread");
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE_NS) % SECOND_NS;
    rival_is_out = pthread_timedjoin_np(rival, NULL, &deadline) != 0;
}

// A second fault at one address is the kernel's own: it writes to an input.
bool interruption_resume(void *address) {
    for (Buffer b = 0; locked && address != last_fault && b < BUFFER_COUNT; b++) {
        const size_t offset = (uintptr_t)address - (uintptr_t)view_of(b);
        if (offset >= locked->buffers[b].bytes)
            continue;
        const size_t page = (size_t)sysconf(_SC_PAGESIZE);
        set_access(b, view_of(b) + offset / page * page, page, true);
        last_fault = address;
        let_rival_run();
        watchdog_wind(HANG_SECONDS + 1); // the rival's time is not this call's
        return true;
    }
    return false;
}
