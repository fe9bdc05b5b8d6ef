#include "sources/pattern.h"

#include <fnmatch.h>
#include <glib.h>

bool pattern_selects(const char *pattern, const char *kernel, const char *family) {
    g_autofree char *beneath =
        g_strconcat(pattern, g_str_has_suffix(pattern, "/") ? "*" : "/*", NULL);
    const size_t head = strcspn(pattern, "/");
    const bool names_family = strlen(family) == head && strncmp(pattern, family, head) == 0;
    g_autofree char *name =
        names_family ? g_strconcat(family, strchr(kernel, '/'), NULL) : g_strdup(kernel);
    return fnmatch(pattern, name, 0) == 0 || fnmatch(beneath, name, 0) == 0;
}
