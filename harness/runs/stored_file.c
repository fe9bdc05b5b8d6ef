#include "runs/stored_file.h"

#include "platform/fail.h"

#include <errno.h>
#include <sys/stat.h>

size_t line_at(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

char *read_stored_file(const char *path, int limit_mib) {
    struct stat file;
    if (stat(path, &file) != 0)
        fail("cannot read %s: %s", path, g_strerror(errno));
    if (!S_ISREG(file.st_mode))
        fail("cannot read %s: it is not a regular file", path);
    if (file.st_size > (off_t)limit_mib << 20)
        fail("cannot read %s: it is over the limit of %d MiB", path, limit_mib);
    char *text;
    size_t bytes;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, &bytes, &error))
        fail("cannot read %s: %s", path, error->message);
    if (strlen(text) != bytes) {
        const size_t line = line_at(text, text + strlen(text));
        g_free(text);
        fail_at(path, line, "a zero byte: the file is damaged, or is not saved as UTF-8 text");
    }
    const char mark[] = "\xef\xbb\xbf";
    if (g_str_has_prefix(text, mark))
        memmove(text, text + strlen(mark), bytes + 1 - strlen(mark));
    return text;
}

// The cause quotes the file, whose control characters must not reach a terminal.
void fail_at(const char *path, size_t line, const char *format, ...) {
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *at = cause; *at; at++)
        *at = g_ascii_isprint(*at) ? *at : '?';
    fail("%s, line %zu: %s", path, line, cause);
}
