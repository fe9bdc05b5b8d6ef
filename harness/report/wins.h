// A kernel, and the rival that a headline sets it against.
#pragma once

#include "runs/run.h"

typedef struct {
    Rows group;
    const Row *subject, *rival; // the same row if it has no rival, or is itself the one to beat
} Win;

// The fastest of ggml's kernels, or of the others; NULL if there is none. `format` may be NULL.
const Row *fastest_of(Rows group, const char *format, bool of_ggml);

// The rival is the fastest of ggml's kernels, or else the user's --baseline, or else the next best
// kernel. It is scalar only if every other kernel is. With a `format`, only its kernels count.
Win win_of(const Run *run, Rows group, const Row *subject, const char *format);
Win win_in(const Run *run, Rows group); // of its fastest kernel

double lead_of(const Win *win); // how many times as fast
char *describe_win(const Win *win);
void add_lead(Table *table, const Win *win, bool with_format); // two cells: the lead, and over what
