// Commands that make a kernel fail again.
#pragma once

#include "cli/session.h"

// `witness` is the kernel that it disagrees with, or NULL.
char *replay_verification(const Session *session, const Kernel *kernel, const Kernel *witness);
char *replay_timing(const Session *session, const Culprit *culprit);
