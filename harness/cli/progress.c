#include "cli/progress.h"

#include "platform/clock.h"

#include <stdio.h>
#include <unistd.h>

static char task[80];
static int64_t started, last_logged;

static const int64_t second = 1000000000;

void progress_begin(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(task, sizeof task, format, arguments);
    va_end(arguments);
    started = last_logged = clock_ns();
    fprintf(stderr, isatty(STDERR_FILENO) ? "%s" : "%s\n", task);
}

void progress_update(int done, int total) {
    const int64_t now = clock_ns();
    const double elapsed = (double)(now - started) / (double)second;
    char state[40];
    if (done == total)
        g_snprintf(state, sizeof state, "done in %.1f s", elapsed);
    else if (done > 0)
        g_snprintf(state, sizeof state, "%d%%, %.0f s to go", 100 * done / total,
                   elapsed * (total - done) / done);
    else
        return;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%s: %-20s%s", task, state, done == total ? "\n" : "");
    } else if (now - last_logged > 5 * second) {
        fprintf(stderr, "%s: %s\n", task, state);
        last_logged = now;
    }
}
