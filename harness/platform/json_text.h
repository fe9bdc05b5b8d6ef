#pragma once

#include <glib.h>
#include <jansson.h>

// Takes any bytes, as a file name or a flag may be. Those that are not UTF-8 are replaced.
static inline json_t *json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}
