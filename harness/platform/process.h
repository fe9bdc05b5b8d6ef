// Child processes, and the memory that they answer through.
#pragma once

#include <signal.h>
#include <stddef.h>
#include <sys/types.h>

// Zeroed memory that stays shared across a fork.
void *shared_new(size_t bytes);
void shared_free(void *memory, size_t bytes);

typedef void Task(void *context, int index);

// The child dies with its parent, dumps no core, and cannot write to the parent's standard output.
pid_t process_start(Task *task, void *context, int index);
int process_wait(pid_t child); // the status as waitpid gives it

// Runs `task` for each index below `count`, a child each, up to `at_once` at a time.
// `finished` runs in the parent, with the number that have ended.
void process_each(int count, int at_once, Task *task, Task *finished, void *context);
int process_cpu_count(void); // that this process may use

// Kills this child with SIGALRM unless it is wound again in time. Time spent suspended is forgiven.
void watchdog_wind(unsigned seconds);

// Ctrl-C and its like wait from here until the mask that is returned is set again.
sigset_t defer_interrupts(void);
void restore_interrupts(void *mask);

// For a system call that fails only when the machine is out of something. Exits with status 2.
_Noreturn void system_failure(const char *doing);
