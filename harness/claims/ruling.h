// The rules that turn measurements into verdicts. README.md gives the reasons.
#pragma once

#include "runs/statistics.h"

#define SMALLEST_EFFECT 0.05

typedef enum { FASTER, SAME, SLOWER, UNCLEAR } Outcome;

Outcome outcome_of(Estimate speedup);
const char *outcome_name(Outcome outcome);
bool is_close_call(Estimate speedup); // its interval has the smallest gain that counts inside it

typedef enum { UNTESTED, HOLDS, FAILS, DEPENDS } Ruling;

// Adds one case to the ruling on those before it, which starts as UNTESTED.
Ruling ruling_with(Ruling so_far, bool supports);
const char *ruling_name(Ruling ruling);
