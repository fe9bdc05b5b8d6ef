// A user's kernel, from a C file or a shared library.
#pragma once

#include "sources/catalog.h"

#define USER_ISA "user"

// `spec` is FORMAT/OP=FILE:SYMBOL.
void catalog_add_user_kernel(Catalog *catalog, const char *spec);
