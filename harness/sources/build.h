// Another build of libpackbench.so.
#pragma once

#include <kernel.h>

typedef struct {
    void *library;
    const char *copy;              // the path of what was loaded
    const pb_catalog *catalog;     // in this program's types
    const pb_catalog *own_catalog; // in the build's own, which may be older
} Build;

// Loads a private copy, so that a rebuild meanwhile changes nothing. Anything but a build with this
// program's kernel interface, or an older one, is an error. It lasts as long as the process.
Build build_open(const char *path);

// The variant that the build would give a program on a CPU with these features, or NULL.
const char *build_preference(const Build *build, const pb_format *format, pb_op op, bool may_repack,
                             pb_features features);
