#include "gate/evidence.h"

bool evidence_clears(double *changes, size_t count, double threshold) {
    const Estimate change = median_interval(changes, count, USUAL_RISK);
    return change.high < threshold && change.value > -threshold;
}

// No amount of timing says which side of the threshold a change right on it lies. So the median
// picks the side, once its interval keeps out of the other side's half threshold beyond.
Fate evidence_fate(double *changes, size_t count, double threshold, double risk) {
    const Estimate usual = median_interval(changes, count, USUAL_RISK);
    const Estimate strict = median_interval(changes, count, risk);
    if (usual.value > threshold)
        return strict.low > threshold / 2 ? SLOWER : UNSURE;
    if (usual.value < -threshold && usual.high < -threshold / 2)
        return FASTER;
    return usual.high < threshold * 3 / 2 ? SAME : UNSURE;
}
