// A plot of one work: a panel for each setting, and in it a line for each kernel.
#pragma once

#include "report/archive.h"
#include "report/gnuplot.h"

enum { MOST_PANELS = 12, MOST_LINES = 24 };

typedef enum {
    NO_MARK,
    WINNER_MARK,
    SLOWER_MARK,
    FASTER_MARK,
    NEW_MARK,
    GONE_MARK,
    MARK_COUNT
} Mark;

typedef struct {
    double x, y;
    bool starts; // a new stretch of the line
    Mark mark;
    bool named; // the kernel's name is written above
} Spot;

// Adds the Spots of one kernel, left to right; none if it has no line there.
typedef void Tracer(const void *subject, const Setting *setting, const Row *kernel, GArray *spots);

typedef struct {
    const Work *work;
    Tracer *trace;
    const void *subject;
    guint columns;      // x runs from 0 to one less
    bool is_percentage; // else y is a rate, and may get a logarithmic scale
    const char *title, *subtitle;
    GPtrArray *ticks; // for each column NULL, or its text: up to three words, one above the other
    GPtrArray *notes; // lines below the plot, or NULL
} Panels;

bool plot_panels(const Panels *panels, const char *name, GError **error);
