// What every unit test needs.
#pragma once

#include "sources/catalog.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

// cmocka's own float comparison rounds to single precision, and lets NaN pass.
#define assert_exactly(actual, expected)                                                           \
    do {                                                                                           \
        const double actual_ = (actual), expected_ = (expected);                                   \
        if (actual_ != expected_)                                                                  \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, expected_);                       \
    } while (0)

static inline Kernel built_in_kernel(const char *name) {
    Catalog *catalog = catalog_new(pb_get_catalog(), NULL);
    const Kernel *found = catalog_find(catalog, name);
    if (!found)
        g_error("there is no kernel %s", name);
    const Kernel kernel = *found;
    catalog_free(catalog);
    return kernel;
}
