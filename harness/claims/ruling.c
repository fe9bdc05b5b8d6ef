#include "claims/ruling.h"

static const double least_gain = 1 + SMALLEST_EFFECT;

Outcome outcome_of(Estimate speedup) {
    if (speedup.value >= least_gain)
        return speedup.low > 1 ? FASTER : UNCLEAR;
    return speedup.value <= 1 / least_gain && speedup.high < 1 ? SLOWER : SAME;
}

const char *outcome_name(Outcome outcome) {
    return (const char *const[]){"faster", "same", "slower", "unclear"}[outcome];
}

bool is_close_call(Estimate speedup) {
    return speedup.low < least_gain && speedup.high >= least_gain;
}

Ruling ruling_with(Ruling so_far, bool supports) {
    const Ruling alone = supports ? HOLDS : FAILS;
    return so_far == UNTESTED || so_far == alone ? alone : DEPENDS;
}

const char *ruling_name(Ruling ruling) {
    return (const char *const[]){"untested", "holds", "fails", "depends"}[ruling];
}
