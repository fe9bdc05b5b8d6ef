#include "platform/fail.h"

#include <stdio.h>
#include <stdlib.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "packbench: %s\n", message);
    g_free(message);
    exit(EXIT_BAD_INPUT);
}
