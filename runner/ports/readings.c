// Judges a series by the cluster of readings that agree.
#include "ports/readings.h"

#include <math.h>

static const double NEARLY_WHOLE = 0.12, MIN_ERROR = 0.1; // µops

// Nothing reads lower than none. Any other reading needs a second that agrees with it. One that should be
// whole, and is not plainly so, gets a few more trials.
bool readings_are_settled(const TrialSeries *series) {
    static const double PLAINLY_WHOLE = 0.15;
    enum { MORE_TRIALS = 2 };
    const SeriesReading *lowest = series_middle(series, 0);
    double tolerance = series->count < series->usual_trials + MORE_TRIALS
                           ? PLAINLY_WHOLE
                           : series_tolerance(lowest->blockers);
    return fabs(lowest->uops) < tolerance ||
           (series->count >= series->usual_trials && series_agreeing(series, 0) > 1 &&
            (!series->loop->is_regular || fabs(lowest->uops - round(lowest->uops)) <= tolerance));
}

static Pressure pressure_of_cluster(const Trials *trials, const TrialSeries *series, size_t start) {
    const SeriesReading *middle = series_middle(series, start);
    double spread = middle->uops - series->readings[start].uops;
    return (Pressure){
        fmax(0, middle->uops),
        .error = fmax(fmax(MIN_ERROR, spread), middle->blockers * trials->quality.calibration_error)};
}

Pressure readings_lowest(const Trials *trials, const TrialSeries *series) {
    if (!series->count)
        return pressure_missing(series->problem);
    const SeriesReading *lowest = series->readings;
    double tolerance = series_tolerance(lowest->blockers);
    bool is_whole = series->loop->is_regular && fabs(lowest->uops - round(lowest->uops)) <= NEARLY_WHOLE;
    if (lowest->uops < -2 * tolerance)
        return pressure_missing("the blockers ran faster than their ports allow");
    if (lowest->uops < tolerance ||
        (series->count >= MIN_TRIALS && (series_agreeing(series, 0) > 1 || is_whole)))
        return pressure_of_cluster(trials, series, 0);
    return pressure_missing(series->count < MIN_TRIALS ? series->problem : "the placements disagree");
}

Pressure readings_most_common(const Trials *trials, const TrialSeries *series) {
    size_t start = series_most_common(series);
    return start < series->count ? pressure_of_cluster(trials, series, start)
                                 : pressure_missing("the placements disagree");
}
