// Fresh addresses for data and code, since both move timings by more than noise does.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Touched memory that lasts as long as the process.
uint8_t *arena_new(size_t bytes, bool asks_for_huge_pages);

// dlopen, but a library built with -Ofast cannot switch on flush-to-zero for everyone as it loads.
void *load_library(const char *path);

// A path to a copy of the file that lasts as long as the process, or NULL.
char *copy_to_memory(const char *path);
char *bytes_to_memory(const void *contents, size_t bytes); // the same for these contents

// The same function in a private copy of its library; the first call for a library loads that copy
// at an address that depends on `random`. Gives `function` itself if no copy can be loaded.
void *relocated(void *function, uint64_t random);
void start_relocated_copies_with(void (*start)(void *library)); // as each one is loaded
