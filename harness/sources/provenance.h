// Where a build of ggml came from: its files, its source, its compiler and its hash.
#pragma once

#include <jansson.h>

typedef struct {
    const char *cpu;
    const char *base; // NULL if ggml is all in one library
} GgmlFiles;

GgmlFiles ggml_files(void *library); // absolute, and interned

// The folder that has ggml's include/ and src/, or NULL: for a file that lies within it, and for a
// loaded library that was built from it.
char *ggml_source_around(const char *file);
char *ggml_source_of(void *library);

// An object with `compiler`, and the `sha256` of the files one after the other.
json_t *ggml_identity(GgmlFiles files);
