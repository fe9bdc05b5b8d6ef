// Loading code that someone else built.
#pragma once

#include <link.h>
#include <stdbool.h>

// The same file, spelt so that no compiler takes it for an option and no loader searches for it.
char *plain_path(const char *path);

// Tries in a child first: a library that crashes or hangs as it loads is an error that names
// `label`.
void *library_open(const char *path, const char *label);

const struct link_map *library_map(void *library);
const struct link_map *library_around(const void *address); // NULL if it lies in none

// Whether `check` returns true, rather than false or not at all, in a child process.
bool holds_in_child(bool (*check)(const void *), const void *context);
