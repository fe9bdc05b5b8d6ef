// The user's own build of ggml, as one more source of kernels.
#pragma once

#include "sources/catalog.h"

#define GGML_VARIANT "ggml"

// `path` is a libggml-cpu*.so or ik_llama.cpp's libggml.so, or a folder with one beneath it. For a
// run on several threads, this may start the program again: see ggml_adopt_openmp.
void catalog_add_ggml(Catalog *catalog, const char *path, bool threaded);

bool ggml_is_iks(void *library); // whether it is ik_llama.cpp's fork

// Loads a library that may be ggml's, after any libggml-base beside it.
void *ggml_open_library(const char *path);

// Fills ggml's tables, without which its dots give 0. Returns false if `library` uses no ggml.
bool ggml_start(void *library, const char *path);
