// Horizontal bars with intervals, in panels side by side that share their labels.
#pragma once

#include "report/gnuplot.h"

typedef struct {
    int panel;
    double line; // from 0 at the top; leave a fraction out for a gap
    const char *label, *note;
    double value, low, high;
    const char *isa;
    bool hollow;
} Bar;

typedef struct {
    Plot plot;
    int label_length, note_length, title_length;
} Bars;

Bars bars_new(void);
void bars_add(Bars *bars, const char *panel_title, const Bar *bar);

typedef struct {
    const char *title, *subtitle, *axis, *footnote; // the footnote may be NULL
    double reference;                               // a line at this value, or 0
} Captions;

bool bars_finish(Bars *bars, const Captions *captions, const char *name, GError **error);
