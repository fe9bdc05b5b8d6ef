// Finds races between threads without luck, even on one CPU. The kernel's buffers are locked, so it
// faults on its first touch of each page. Before it goes on, another thread runs a whole call on
// other data, and overwrites any scratch space that the two share.
#pragma once

#include "verify/sandbox.h"

void interruption_begin(const Sandbox *sandbox); // once the trial's buffers are placed and filled
void interruption_end(void);

// For the SIGSEGV handler. Returns true if the fault was one of those, and the kernel may go on.
bool interruption_resume(void *address);
