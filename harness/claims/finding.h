// What an experiment found.
#pragma once

#include "claims/lab.h"
#include "claims/ruling.h"
#include "runs/table.h"

// One kernel's speed over another's: a cell of a table, and a bar of a plot. Strings are interned.
typedef struct {
    const char *row, *column;
    const Kernel *subject, *rival;
    Estimate speedup;
    bool decides; // false for one that is only context
} Matchup;

typedef struct {
    Ruling ruling;
    GString *evidence;
    char *correction;    // kept only if the claim fails or depends
    const char *subject; // of the comparisons, such as "Cast over bias"
    GArray *matchups;
    Table *details; // may be NULL
    char *listings; // may be NULL
} Finding;

Finding finding_new(void);
void finding_clear(Finding *finding);

void finding_case(Finding *finding, bool supports); // holds if all do, fails if none, else depends
void finding_say(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3); // a sentence more
void finding_correct(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A speedup as the evidence, the tables and the plots all write it, such as "1.25x". Interned.
const char *as_speedup(double speedup);

typedef enum { CONTEXT, DECIDES } Role;

Outcome finding_record(Finding *finding, Matchup matchup); // interns its strings

// Records a comparison within a group. If either kernel is missing, records nothing and returns
// UNCLEAR.
Outcome finding_compare(Finding *finding, Role role, const char *row, const char *column,
                        Timed subject, Timed rival);

// Says how the comparisons in this role came out.
void finding_sum_up(Finding *finding, Role role);

// For a claim that something is faster: each deciding comparison is a case.
void finding_rule_on_speed(Finding *finding);

static inline const Matchup *matchup_at(const Finding *finding, guint index) {
    return &g_array_index(finding->matchups, Matchup, index);
}
