// What became of each kernel over one machine's runs.
#pragma once

#include "report/archive.h"
#include "runs/comparison.h"

typedef struct {
    guint run; // its place among the machine's
    Fate fate; // since the point before
    const Row *row;
} Point;

typedef struct {
    const Computer *computer;
    const Stored *run;
    const char *kernel;
    const Setting *setting; // NULL if the fate is not about speed
    double before, after;   // Gw/s, or NAN
    double change;          // in time, as a Change's
    Fate fate;
} Event;

typedef struct {
    const Computer *computer;
    double threshold;
    GHashTable *series; // by setting, then by kernel
    GHashTable *lives;  // by kernel
    GArray *events;     // oldest first
    guint doubts;       // runs that could not be judged in full
    // Of the latest run. The change is NAN if it was not compared with any.
    double common_change;
    bool is_doubtful;
} History;

History *history_new(const Archive *archive, const Computer *computer, double threshold);
void history_free(History *history);

// Points, oldest first; NULL if the machine never timed it.
const GArray *history_series(const History *history, const Setting *setting, const char *kernel);

guint history_living(const History *history); // kernels that were timed, and are not gone

// Why the kernel is no longer timed: VANISHED or NOW_WRONG. Else SAME.
Fate history_end(const History *history, const char *kernel);
