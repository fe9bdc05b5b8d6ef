#include "disassembly/trace.h"

#include "measure/values.h"
#include "measure/workload.h"
#include "platform/process.h"

#include <elf.h>
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

// A step takes microseconds, so the input doubles only until it is surely past any unrolling.
enum { SHORTEST_SCALAR_ROW = 64, SHORTEST_ROW = 512, LONGEST_ROW = 8192, ENOUGH_STEPS = 400 };
enum { MOST_STEPS = 1 << 20, HANG_SECONDS = 5 };

// Stops itself before and after the call that counts.
static void call_between_stops(void *context, int unused) {
    (void)unused;
    Group *group = context;
    values_prepare_one_call(group); // first, since the end of a repack's process is a signal
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        return;
    alarm(HANG_SECONDS);
    Random random = random_new(1, 0);
    Workload workload = workload_place(group, g_malloc(group_memory(group)), 0, &random);
    const Call call = workload_next(&workload, 0);
    kernel_call(group_baseline(group), &call, 1); // binds its lazy symbols
    alarm(12 * HANG_SECONDS);
    raise(SIGSTOP);
    kernel_call(group_baseline(group), &call, 1);
    raise(SIGSTOP);
}

static void *next_instruction(pid_t child) {
    struct user_regs_struct registers = {0};
    ptrace(PTRACE_GETREGSET, child, (void *)NT_PRSTATUS,
           &(struct iovec){&registers, sizeof registers});
#ifdef __x86_64__
    return (void *)registers.rip;
#else
    return (void *)registers.pc;
#endif
}

static void add_runs(GHashTable *runs, void *address, int more) {
    const int total = GPOINTER_TO_INT(g_hash_table_lookup(runs, address)) + more;
    g_hash_table_insert(runs, address, GINT_TO_POINTER(total));
}

static bool stopped_by(int status, int signal) {
    return WIFSTOPPED(status) && WSTOPSIG(status) == signal;
}

// Returns what went wrong, or NULL.
static const char *step_through(Group *group, int most_steps, Trace *trace) {
    const pid_t child = process_start(call_between_stops, group, 0);
    int status = process_wait(child);
    bool stepping = stopped_by(status, SIGSTOP), refused = WIFEXITED(status);
    void *previous = NULL;
    for (int step = 0; stepping && step < most_steps; step++) {
        void *address = next_instruction(child);
        if (address != previous) { // a `rep` instruction stops once for each repeat
            add_runs(trace->runs, address, 1);
            trace->instructions++;
        }
        previous = address;
        refused = ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) != 0;
        if (refused)
            break;
        status = process_wait(child);
        stepping = stopped_by(status, SIGTRAP);
    }
    if (WIFSTOPPED(status)) {
        kill(child, SIGKILL);
        process_wait(child);
    }
    trace->cut_short = stepping && !refused;
    return refused ? "ptrace is not available here, or the kernel exits"
           : stopped_by(status, SIGSTOP) || (stepping && most_steps < MOST_STEPS)
               ? NULL
               : "it crashes or hangs";
}

bool trace_call(const Kernel *kernel, const Conditions *conditions, int64_t n, int most_steps,
                Trace *trace, GError **error) {
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)(uintptr_t)kernel);
    const Size size = {.rows = op_takes_matrix(kernel->op) ? kernel_split_rows(kernel) : 1,
                       .row_weights = n,
                       .threads = 1};
    Group *group = group_new(alone, &size, conditions);
    *trace = (Trace){.runs = g_hash_table_new(NULL, NULL), .weights = call_weights(group)};
    // Steps are several times as quick when both processes share a CPU.
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    pin_this_thread(conditions->cpus[0]);
    const char *problem = step_through(group, most_steps, trace);
    sched_setaffinity(0, sizeof allowed, &allowed);
    group_free(group);
    if (problem) {
        trace_clear(trace);
        g_set_error_literal(error, g_quark_from_static_string("trace"), 0, problem);
    }
    return !problem;
}

static void subtract_runs(void *address, void *runs, void *from) {
    add_runs(from, address, -GPOINTER_TO_INT(runs));
}

static gboolean ran_no_more(void *address, void *runs, void *unused) {
    (void)address, (void)unused;
    return GPOINTER_TO_INT(runs) <= 0;
}

// Whether the longer input ran the same instructions, and enough more of them.
static bool is_steady(const Trace *shorter, const Trace *longer) {
    const int64_t more = longer->instructions - shorter->instructions;
    const bool same_path = g_hash_table_size(shorter->runs) == g_hash_table_size(longer->runs);
    return more >= (same_path ? ENOUGH_STEPS : 8 * ENOUGH_STEPS);
}

bool trace_kernel(const Kernel *kernel, const Conditions *conditions, Trace *trace,
                  GError **error) {
    int64_t n = kernel->format->block_weights;
    while (n < (strcmp(kernel->isa, "scalar") == 0 ? SHORTEST_SCALAR_ROW : SHORTEST_ROW))
        n *= 2;
    g_auto(Trace) shorter = {0};
    bool traced = trace_call(kernel, conditions, n, MOST_STEPS, trace, error);
    while (traced && (!shorter.runs || (n < LONGEST_ROW && !is_steady(&shorter, trace)))) {
        trace_clear(&shorter);
        shorter = *trace;
        traced = trace_call(kernel, conditions, n *= 2, MOST_STEPS, trace, error);
    }
    if (!traced)
        return false;
    g_hash_table_foreach(shorter.runs, subtract_runs, trace->runs);
    g_hash_table_foreach_remove(trace->runs, ran_no_more, NULL);
    trace->instructions -= shorter.instructions;
    trace->weights -= shorter.weights;
    return true;
}

void trace_clear(Trace *trace) {
    g_clear_pointer(&trace->runs, g_hash_table_unref);
}
