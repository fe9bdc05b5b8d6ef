#pragma once

#include <glib.h>

enum { EXIT_WRONG_KERNEL = 1, EXIT_BAD_INPUT = 2, EXIT_REGRESSION = 3, EXIT_CANNOT_TELL = 4 };

// Prints the cause to standard error and exits with EXIT_BAD_INPUT.
_Noreturn void fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
