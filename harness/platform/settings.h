// The text files under /sys and /proc.
#pragma once

#include <glib.h>

extern const char
    *settings_root; // what every path is beneath: "", unless a test poses as a machine

// The stripped text of a file, or NULL if it cannot be read.
char *read_setting(const char *path_format, ...) G_GNUC_PRINTF(1, 2);

// The first group of the first match of `pattern` in a file, where ^ and $ match at each line.
char *read_match(const char *path, const char *pattern);
char *read_field(const char *path, const char *key); // of the first `key: value` line, or NULL

size_t take_number(char *text); // frees `text`; 0 for NULL or for no positive number
