#include "cli/progress.h"

#include "platform/clock.h"
#include "report/document.h"

#include <stdio.h>
#include <unistd.h>

static char task[80];
static int64_t started, next_log;

static const int64_t second = 1000000000;

// A line that wrapped could not be drawn over, so the task gives way to the state.
static void redraw(const char *state) {
    const int width = (int)terminal_width(stderr) - 1;
    g_autofree char *line = g_strdup_printf("%.*s%s%s", MAX(width - 2 - (int)strlen(state), 0),
                                            task, *state ? ": " : "", state);
    fprintf(stderr, "\r%-*.*s", width, width, line);
}

void progress_begin(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(task, sizeof task, format, arguments);
    va_end(arguments);
    started = clock_ns();
    next_log = started + 5 * second;
    if (isatty(STDERR_FILENO))
        redraw("");
    else
        fprintf(stderr, "%s\n", task);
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
        redraw(state);
        fputs(done == total ? "\n" : "", stderr);
    } else if (now > next_log) {
        fprintf(stderr, "%s: %s\n", task, state);
        next_log = now + 30 * second; // in a log, these lines would bury the results
    }
}
