// Progress on standard error: one line that updates on a terminal, a few lines in a log.
#pragma once

#include <glib.h>

void progress_begin(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_update(int done, int total); // ends the line when done reaches total
