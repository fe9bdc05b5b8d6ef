// Builds a user's C or C++ file, with ggml's headers and libraries at hand if they can be found.
#pragma once

#include "ops/op.h"

#include <glib.h>

// The compiler and its flags, or NULL if the file is neither C nor C++. `ggml` is a loaded
// libggml-cpu, or NULL.
GStrv compile_command(const char *file, pb_op op, void *ggml);

// Compiles the file, once for each command, and loads it. To fail at either is an error.
void *compile_and_load(const char *file, char **command, void *ggml);
