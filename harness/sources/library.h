// Loading code that someone else built.
#pragma once

#include <stdbool.h>

// The same file, spelt so that no compiler takes it for an option and no loader searches for it.
char *plain_path(const char *path);

// Tries in a child first: a library that crashes or hangs as it loads is an error that names
// `label`.
void *library_open(const char *path, const char *label);

// Whether `check` returns true, rather than false or not at all, in a child process.
bool holds_in_child(bool (*check)(const void *), const void *context);
