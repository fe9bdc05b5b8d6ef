// A file of a run folder, as text, and errors that point into it.
#pragma once

#include <glib.h>

// Without its byte order mark. An error if it is unreadable, not text, or over `limit_mib` MiB.
char *read_stored_file(const char *path, int limit_mib);

size_t line_at(const char *text, const char *place);
G_NORETURN void fail_at(const char *path, size_t line, const char *format, ...) G_GNUC_PRINTF(3, 4);
