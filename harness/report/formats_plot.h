// The picture that a report opens on: each format's rate for a token and a prompt, beside ggml's.
#pragma once

#include "runs/run.h"

bool add_formats_plot(const Run *run, GError **error); // if there are several formats
void print_formats_plot(Style style, FILE *out);       // if it was drawn
