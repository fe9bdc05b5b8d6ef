// Another build of libpackbench.so.
#pragma once

#include <kernel.h>

// Loads a private copy, so that a rebuild meanwhile changes nothing. Anything but a build with this
// program's kernel interface is an error.
const pb_catalog *build_open(const char *path);
