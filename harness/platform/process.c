#include "platform/process.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void system_failure(const char *doing) {
    fprintf(stderr, "packbench: cannot %s: %s\n", doing, strerror(errno));
    _exit(2);
}

void *shared_new(size_t bytes) {
    void *memory = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        system_failure("map shared memory");
    return memory;
}

void shared_free(void *memory, size_t bytes) {
    munmap(memory, bytes + 1);
}

pid_t process_start(Task *task, void *context, int index) {
    fflush(NULL);
    const pid_t parent = getpid(), child = fork();
    if (child < 0)
        system_failure("start a process");
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(2);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    task(context, index);
    fflush(stdout);
    _exit(0);
}

// LLVM's OpenMP keeps a file for each process, and removes it only in exit(), which a child skips.
static void clean_up_after(pid_t child) {
    char path[64];
    snprintf(path, sizeof path, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", child, (int)getuid());
    unlink(path);
}

int process_wait(pid_t child) {
    int status;
    pid_t found;
    while ((found = waitpid(child, &status, 0)) < 0)
        if (errno != EINTR)
            system_failure("wait for a process");
    if (!WIFSTOPPED(status))
        clean_up_after(found);
    return status;
}

int process_cpu_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}

void process_each(int count, int at_once, Task *task, Task *finished, void *context) {
    for (int started = 0, ended = 0; ended < count;) {
        if (started < count && started - ended < at_once) {
            process_start(task, context, started++);
        } else {
            process_wait(-1);
            finished(context, ++ended);
        }
    }
}

sigset_t defer_interrupts(void) {
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    sigprocmask(SIG_BLOCK, &interrupts, &before);
    return before;
}

void restore_interrupts(void *mask) {
    sigprocmask(SIG_SETMASK, mask, NULL);
}

static volatile unsigned watchdog_seconds;

// SIGCONT is blocked, so it stays pending as the record of a suspension.
static void on_alarm(int number) {
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGCONT)) {
        signal(SIGCONT, SIG_IGN); // discards it
        signal(SIGCONT, SIG_DFL);
        alarm(watchdog_seconds);
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void watchdog_wind(unsigned seconds) {
    if (!watchdog_seconds) {
        sigset_t blocked;
        sigprocmask(SIG_SETMASK, NULL, &blocked);
        sigaddset(&blocked, SIGCONT);
        sigdelset(&blocked, SIGALRM);
        sigprocmask(SIG_SETMASK, &blocked, NULL);
        signal(SIGALRM, on_alarm);
    }
    watchdog_seconds = seconds;
    alarm(seconds);
}
