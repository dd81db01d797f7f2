// Chooses how many repetitions a point gets.
#include "scheduler/repetitions.h"

#include <math.h>

static const double WANTED_HALF_WIDTH = 0.01; // of the value
enum { MORE_REPETITIONS = 11, MANY_REPETITIONS = 15, QUICK_BRANCHY_REPETITIONS = 10 };

bool repetitions_is_branchy(const Listing *listing) {
    size_t branches = 0;
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++)
        branches += at->part != PART_SETUP && at->part != PART_TEARDOWN && at->flow != FLOW_NEXT &&
                    at->flow != FLOW_RETURN;
    return branches > 1;
}

size_t repetitions_pilots(size_t repetitions, bool quick) {
    return repetitions || quick ? 1 : PILOTS;
}

size_t repetitions_expected_visits(size_t repetitions, bool unsteady, bool quick) {
    size_t usual = quick ? QUICK_REPETITIONS : USUAL_REPETITIONS,
           many = quick ? QUICK_BRANCHY_REPETITIONS : (MANY_REPETITIONS + UNSTEADY_REPETITIONS) / 2;
    return repetitions_pilots(repetitions, quick) + (repetitions ? repetitions : unsteady ? many : usual);
}

size_t repetitions_at_first(double *cycles, size_t count, double visit_seconds, bool branchy, bool quick) {
    double median = stats_median(cycles, count);
    size_t trimmed = count / 5;
    double spread = (cycles[count - 1 - trimmed] - cycles[trimmed]) / fabs(median);
    if (visit_seconds > 0.05)
        return quick || visit_seconds > 0.5 ? QUICK_REPETITIONS : USUAL_REPETITIONS;
    if (quick)
        return branchy ? QUICK_BRANCHY_REPETITIONS : QUICK_REPETITIONS;
    if (branchy || spread > 0.03)
        return MANY_REPETITIONS;
    return spread > 0.01 ? MORE_REPETITIONS : USUAL_REPETITIONS;
}

// A few repetitions say little about their spread, so the first increase is always to UNSTEADY_REPETITIONS.
// That also shows whether a single outlier was a disturbance or a speed that recurs.
size_t repetitions_wanted(const Estimate *cycles, size_t done) {
    static const double MARGIN = 1.25;
    if (cycles->status > STATUS_UNSTABLE || (cycles->status == STATUS_OK && !estimate_count_outliers(cycles)))
        return done;
    if (done < UNSTEADY_REPETITIONS)
        return UNSTEADY_REPETITIONS;
    // An interval narrows with the square root of the number of repetitions.
    double excess = cycles->half_width / (WANTED_HALF_WIDTH * fabs(cycles->value));
    return excess > 1 ? (size_t)fmin(ceil(MARGIN * (double)done * excess * excess), MAX_REPETITIONS) : done;
}
