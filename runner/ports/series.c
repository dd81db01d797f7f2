// Runs series of trials in rounds, so that one round of the scheduler serves all of them.
#include "ports/series.h"

#include <math.h>

static const double MIN_TOLERANCE = 0.2, NOISE = 0.002; // in µops, and as a share of the blockers
enum { MAX_BLOCKERS = 1200, MAX_FAILURES = 3 };

double series_tolerance(double blockers) {
    return fmax(MIN_TOLERANCE, NOISE * blockers);
}

size_t series_agreeing(const Series *series, size_t start) {
    const SeriesReading *first = &series->readings[start];
    size_t count = 1;
    while (start + count < series->count &&
           first[count].uops - first->uops <= series_tolerance(fmax(first->blockers, first[count].blockers)))
        count++;
    return count;
}

// The trials differ in length, since a loop that the blockers do not outlast reads higher with fewer of them.
static Trial next_trial(const Series *series) {
    static const double lengths[MAX_PLACEMENTS] = {1, 1.55, 1.2, 2, 1.35, 2.6, 1.1, 1.8};
    double cycles = ceil(series->min_cycles * lengths[series->tried]);
    if (cycles * series->rate > MAX_BLOCKERS)
        cycles = ceil(series->min_cycles) + (double)series->tried;
    double count = cycles * series->rate;
    Insertion insertion = {{{series->form, count * (1 - series->second_part)}, series->guest},
                           .placement = series->tried < 2 ? 0 : (unsigned)series->tried};
    if (series->second_part > 0)
        insertion.shares[1].count = count * series->second_part;
    return (Trial){series->loop, series->blockers, .insertion = insertion};
}

static void add_reading(Series *series, const Trial *trial, double stretch) {
    const BlockerShare *shares = trial->insertion.shares;
    if (trial->problem) {
        series->problem = trial->problem;
        return;
    }
    double blockers = shares[0].count + (series->second_part > 0 ? shares[1].count : 0);
    SeriesReading reading = {trial->cycles / stretch * series->rate - blockers, blockers};
    size_t place = series->count++;
    for (; place && series->readings[place - 1].uops > reading.uops; place--)
        series->readings[place] = series->readings[place - 1];
    series->readings[place] = reading;
}

static size_t trials_wanted(const Series *series) {
    if (!(series->rate > 0) || series->tried == MAX_PLACEMENTS ||
        series->tried - series->count >= MAX_FAILURES)
        return 0;
    if (series->tried < series->min_trials)
        return series->min_trials - series->tried;
    return !series->count || !series->is_settled(series);
}

bool series_run(Trials *trials, Series *list, size_t count, double stretch, Error *error) {
    for (;;) {
        Series **owners = NULL;
        size_t first = trials->count, added = 0;
        for (Series *series = list; series < list + count; series++) {
            for (size_t wanted = trials_wanted(series); wanted; wanted--, series->tried++) {
                trials_add(trials, next_trial(series));
                *PUSH(trials->arena, owners, added) = series;
            }
        }
        if (!added)
            return true;
        if (!trials_run(trials, error))
            return false;
        for (size_t i = 0; i < added; i++)
            add_reading(owners[i], &trials->list[first + i], stretch);
    }
}
