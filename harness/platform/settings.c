#include "platform/settings.h"

const char *settings_root = "";

char *read_setting(const char *path_format, ...) {
    va_list arguments;
    va_start(arguments, path_format);
    g_autofree char *path = g_strdup_vprintf(path_format, arguments);
    va_end(arguments);
    g_autofree char *whole = g_strconcat(settings_root, path, NULL);
    char *text;
    return g_file_get_contents(whole, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

char *read_match(const char *path, const char *pattern) {
    g_autofree char *text = read_setting("%s", path);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *read_field(const char *path, const char *key) {
    g_autofree char *pattern = g_strdup_printf("^%s[ \t]*:[ \t]*(.*)$", key);
    return read_match(path, pattern);
}

size_t take_number(char *text) {
    const size_t number = text && *text != '-' ? g_ascii_strtoull(text, NULL, 10) : 0;
    g_free(text);
    return number;
}
