#include "gate/evidence.h"

#include <math.h>

bool evidence_clears(double *changes, size_t count, double threshold) {
    const Estimate change = median_interval(changes, count, USUAL_RISK);
    return change.high < threshold && change.value > -threshold;
}

// No amount of timing says which side of the threshold a change right on it lies. So the median
// picks the side, once the timing is fine enough to tell it from a change half a threshold away.
Fate evidence_fate(double *changes, size_t count, double threshold, double risk) {
    const Estimate usual = median_interval(changes, count, USUAL_RISK);
    const Estimate strict = median_interval(changes, count, risk);
    if (usual.value > threshold)
        return strict.low > threshold / 2 ? SLOWER : UNSURE;
    if (usual.value < -threshold && usual.high < -threshold / 2)
        return FASTER;
    return usual.high < fmax(threshold, usual.value + threshold / 2) ? SAME : UNSURE;
}
