// What became of each kernel between two builds or two runs, as plain data.
#pragma once

#include "runs/run.h"

// Worst first.
typedef enum {
    NOW_WRONG,
    VANISHED,
    SLOWER,
    UNSURE,
    SAME,
    FASTER,
    WAS_WRONG, // and so there is no time to compare with
    LEFT_OUT,  // by the options of a stored run, or of the gate
    ADDED,
    FATE_COUNT,
} Fate;

#define SAME_CODE "same code" // the detail of a kernel that there was no need to time

// Strings are interned. Changes are fractions of the time before, so that more is slower. NAN is
// "not measured".
typedef struct {
    const char *kernel;
    const char *size;   // with the columns of a batch; NULL if the fate is the same for every size
    const char *detail; // may be NULL
    double before, after; // nanoseconds a weight
    double change, low, high;
    Fate fate;
    const Row *row; // of the new run, if stored runs were compared and it was judged
} Change;

typedef struct {
    GArray *changes; // worst first, once sorted
    double threshold;
    // Between stored runs: the median change, which each kernel's leaves out, and the least
    // slowdown that would have been called so in half of the rows, and in nine tenths.
    double common_change, visible_in_half, visible_in_most;
    guint unchecked; // kernels of the new build that cannot run here
    char *gaps;      // a sentence on what two builds were not compared on, or NULL
    char *doubt;     // why the comparison as a whole says little, or NULL
    // Between builds of ggml: a sentence on types that were not selected, or NULL; and what
    // run.json would hold, with the sources `before` and `after`.
    char *scope;
    json_t *facts;
} Comparison;

Comparison *comparison_new(double threshold);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

// The result lasts until the next change is added.
Change *comparison_add_untimed(Comparison *comparison, const char *kernel, Fate fate,
                               const char *detail);
void comparison_sort(Comparison *comparison);

guint comparison_count(const Comparison *comparison, Fate fate);
int comparison_status(const Comparison *comparison); // the exit status
const char *fate_name(Fate fate);
