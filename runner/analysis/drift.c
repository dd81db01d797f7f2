// Finds the drift between runs from their controls.
#include "analysis/drift.h"

#include "base/text.h"

#include <math.h>

static const double MAX_EXACT_SPREAD = 1e-4; // of a count that does not depend on timing

// The mean of a control's quiet readings at the start and at the end of its run, or NAN if it has none.
static double control_value(const Measurement *sets, const char *kernel, const char *metric, Origin origin) {
    // The core's frequency makes most times unstable. A control's cycles are so only if it was disturbed.
    Status worst = origin == ORIGIN_TIMED ? STATUS_UNSTABLE : STATUS_OK;
    double sum = 0, count = 0;
    for (const Measurement *set = sets; set <= sets + CONTROLS_END; set++) {
        for (const Point *point = set->points; point < set->points + set->point_count; point++) {
            const Estimate *estimate = point_estimate(point, metric, origin);
            if (text_equal(point->kernel, kernel) && estimate->status <= worst && estimate->value > 0) {
                sum += estimate->value;
                count++;
            }
        }
    }
    return count > 0 ? sum / count : NAN;
}

// fmin and fmax pass over a run that has no reading.
static double drift_of(const Measurement *const *controls, size_t run_count, const char *metric,
                       Origin origin) {
    enum { MAX_CONTROLS = 16 }; // more than a run has; it bounds the work on a damaged folder
    double drift = MIN_DRIFT;
    for (size_t i = 0; run_count && i < controls[0]->point_count && i < MAX_CONTROLS; i++) {
        double least = NAN, most = NAN;
        for (size_t run = 0; run < run_count; run++) {
            double value = control_value(controls[run], controls[0]->points[i].kernel, metric, origin);
            least = fmin(least, value);
            most = fmax(most, value);
        }
        drift = fmax(drift, most / least - 1);
    }
    return drift;
}

Drift drift_between(const Measurement *const *controls, size_t run_count) {
    double cycles = drift_of(controls, run_count, "cycles", ORIGIN_CALIBRATED);
    return (Drift){cycles, fmax(cycles, drift_of(controls, run_count, "ns", ORIGIN_TIMED))};
}

static double drift_for(Drift drift, const Estimate *estimate) {
    if (estimate->origin == ORIGIN_TIMED)
        return drift.ns;
    if (estimate->origin != ORIGIN_CALIBRATED && estimate->origin != ORIGIN_COUNTED)
        return 0;
    bool is_exact = estimate->half_width <= MAX_EXACT_SPREAD * estimate->value;
    return is_exact && !text_equal(estimate->name, "cycles") ? 0 : drift.cycles;
}

void drift_apply(Drift drift, Measurement *measurement) {
    for (Point *point = measurement->points; point < measurement->points + measurement->point_count;
         point++) {
        for (size_t i = 0; i < point->estimate_count; i++) {
            point->estimates[i].run = point->earlier_run;
            point->estimates[i].drift = drift_for(drift, &point->estimates[i]);
        }
    }
}
