// The user's own build of ggml, as one more source of kernels.
#pragma once

#include "sources/catalog.h"

#define GGML_VARIANT "ggml"

// `path` is a libggml-cpu*.so, or a folder with one somewhere beneath it.
void catalog_add_ggml(Catalog *catalog, const char *path);
