// A user's kernel, from a C or C++ file, or a shared library.
#pragma once

#include "sources/catalog.h"

#define USER_ISA "user"

static inline bool kernel_is_users(const Kernel *kernel) {
    return strcmp(kernel->isa, USER_ISA) == 0;
}

// `spec` is FORMAT/OP=FILE:SYMBOL. `ggml` is the library of --ggml, or NULL.
void catalog_add_user_kernel(Catalog *catalog, const char *spec, void *ggml);
