// Google Benchmark and OpenMP read BENCHMARK_* and OMP_* variables as they load, and those can cut
// a run short, or bind and limit its threads. This renames them before any library has started.
#include <stdbool.h>

// Neither libc nor a sanitizer is ready yet.
#define TOO_EARLY __attribute__((no_sanitize("address", "undefined")))

TOO_EARLY static bool starts_with(const char *text, const char *prefix) {
    for (; *prefix && *text == *prefix; prefix++)
        text++;
    return !*prefix;
}

TOO_EARLY static void hide_variables(int argc, char **argv, char **variable) {
    (void)argc, (void)argv;
    for (; *variable; variable++)
        if (starts_with(*variable, "BENCHMARK_") || starts_with(*variable, "OMP_") ||
            starts_with(*variable, "GOMP_") || starts_with(*variable, "KMP_"))
            **variable = '_';
}

static void (*const before_libraries)(int, char **, char **)
    __attribute__((used, section(".preinit_array"))) = hide_variables;
