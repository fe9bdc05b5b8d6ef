// The user's own build of ggml, as one more source of kernels.
#pragma once

#include "sources/catalog.h"

#define GGML_VARIANT "ggml"

// One loaded build. Like its library, it lasts as long as the process.
typedef struct Ggml Ggml;

// `path` is a libggml-cpu*.so or ik_llama.cpp's libggml.so, or a folder with one beneath it. For a
// run on several threads, these may start the program again: see ggml_adopt_openmp.
Ggml *ggml_open(const char *path, bool threaded);
// `library` is a handle through which dlsym finds libggml-base too. `path` is for messages.
Ggml *ggml_from_library(void *library, const char *path, bool threaded);

// A pb_format for each of its types: ours where the layout is the same, and else one whose
// reference is this library's decode. Open first the build whose quantisers are to be the
// references for our formats that have none.
const GPtrArray *ggml_formats(const Ggml *ggml);

// Adds its kernels for those of `formats` that it has, and records the build. The formats may be
// another build's, whose decode then judges this one's kernels. A catalog takes one build.
void catalog_add_ggml_kernels(Catalog *catalog, const Ggml *ggml, const GPtrArray *formats);

// From now on, a GGUF file's type ids mean what they do in this build.
void ggml_define_gguf_types(const Ggml *ggml);

// Opens a build, adds its kernels for its own formats, and defines its GGUF types.
void catalog_add_ggml(Catalog *catalog, const char *path, bool threaded);

bool ggml_is_iks(void *library); // whether it is ik_llama.cpp's fork

// Loads a library that may be ggml's, after any libggml-base beside it.
void *ggml_open_library(const char *path);

// What `open` gives for the library at `path`, or for the one beneath it that suits this CPU best.
void *ggml_find_library(const char *path, void *(*open)(const char *path));

// Fills ggml's tables, without which its dots give 0. Returns false if `library` uses no ggml.
bool ggml_start(void *library, const char *path);
