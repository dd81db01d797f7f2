// Runs series of trials in rounds, so that one round of the scheduler serves all of them.
#include "ports/series.h"

#include <math.h>
#include <stdlib.h>

static const double MIN_TOLERANCE = 0.2, NOISE = 0.0025; // in µops, and as a share of the blockers
enum { MAX_BLOCKERS = 1200, MAX_FAILURES = 3 };

double series_tolerance(double blockers) {
    return fmax(MIN_TOLERANCE, NOISE * blockers);
}

size_t series_agreeing(const TrialSeries *series, size_t start) {
    const SeriesReading *first = &series->readings[start];
    size_t count = 1;
    while (start + count < series->count &&
           first[count].uops - first->uops <=
               series_tolerance(first->blockers) + series_tolerance(first[count].blockers))
        count++;
    return count;
}

const SeriesReading *series_middle(const TrialSeries *series, size_t start) {
    return &series->readings[start + (series_agreeing(series, start) - 1) / 2];
}

size_t series_most_common(const TrialSeries *series) {
    enum { MIN_VOTES = 4, MIN_LEAD = 3 };
    size_t best = 0, votes = 0, runner_up = 0;
    for (size_t start = 0; start < series->count; start++) {
        if (series_agreeing(series, start) > votes) {
            best = start;
            votes = series_agreeing(series, start);
        }
    }
    for (size_t start = 0; start < series->count; start++) {
        size_t rivals = series_agreeing(series, start);
        if ((start + rivals <= best || start >= best + votes) && rivals > runner_up)
            runner_up = rivals;
    }
    return votes >= MIN_VOTES && votes >= runner_up + MIN_LEAD ? best : series->count;
}

// Some schedules round a trip up to whole cycles. So the blockers beyond a whole number of cycles are those
// that would fill the last cycle if the loop had as many µops as its lowest reading, or one or two fewer.
static double odd_blockers(const TrialSeries *series) {
    static const double fewer[] = {2, 1, 0};
    if (series->votes || !series->count)
        return (double)series->tried;
    double uops = fmax(0, round(series->readings->uops) - fewer[series->tried % COUNT_OF(fewer)]);
    return ceil(uops / series->rate) * series->rate - uops;
}

// The trials differ in length, since a loop that the blockers do not outlast reads higher with fewer of them.
static Trial next_trial(const TrialSeries *series) {
    static const double lengths[MAX_PLACEMENTS] = {1, 1.55, 1.2, 2, 1.35, 2.6, 1.1, 1.8};
    double cycles = ceil(series->min_cycles * lengths[series->tried % MAX_PLACEMENTS]);
    if (cycles * series->rate > MAX_BLOCKERS)
        cycles = ceil(series->min_cycles) + (double)series->tried;
    double count = cycles * series->rate + odd_blockers(series);
    Insertion insertion = {{{series->form, count * (1 - series->second_part)}, series->guest},
                           .placement = series->tried < 2 ? 0 : (unsigned)series->tried};
    if (series->second_part > 0)
        insertion.shares[1].count = count * series->second_part;
    return (Trial){series->loop, series->blockers, .insertion = insertion};
}

static int compare_readings(const void *a, const void *b) {
    double difference = ((const SeriesReading *)a)->uops - ((const SeriesReading *)b)->uops;
    return (difference > 0) - (difference < 0);
}

static void add_reading(TrialSeries *series, const Trial *trial, double stretch) {
    const BlockerShare *shares = trial->insertion.shares;
    if (trial->problem) {
        series->problem = trial->problem;
        return;
    }
    double blockers = shares[0].count + (series->second_part > 0 ? shares[1].count : 0);
    series->readings[series->count++] =
        (SeriesReading){trial->cycles / stretch * series->rate - blockers, blockers};
    qsort(series->readings, series->count, sizeof *series->readings, compare_readings);
}

static size_t trials_wanted(const TrialSeries *series) {
    if (!(series->rate > 0) || series->tried >= (series->votes ? MAX_VOTING_PLACEMENTS : MAX_PLACEMENTS) ||
        series->tried - series->count >= MAX_FAILURES)
        return 0;
    if (series->tried < series->min_trials)
        return series->min_trials - series->tried;
    if (series->votes)
        return series_most_common(series) < series->count ? 0 : 2 - series->tried % 2;
    return !series->count || !series->is_settled(series);
}

bool series_run(Trials *trials, TrialSeries *list, size_t count, double stretch, Error *error) {
    for (;;) {
        TrialSeries **owners = NULL;
        size_t first = trials->count, added = 0;
        for (TrialSeries *series = list; series < list + count; series++) {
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

double series_refit(Arena *arena, TrialSeries *list, size_t count, double stretch) {
    enum { MIN_READINGS = 12, FEW_BLOCKERS = 80 }; // with few, it is plain which whole number is meant
    double *ratios = NULL;
    size_t ratio_count = 0;
    for (const TrialSeries *series = list; series < list + count; series++)
        for (const SeriesReading *at = series->readings; at < series->readings + series->count; at++)
            if (series->loop->is_regular && at->blockers <= FEW_BLOCKERS)
                *PUSH(arena, ratios, ratio_count) =
                    (at->blockers + at->uops) / (at->blockers + round(at->uops));
    if (ratio_count < MIN_READINGS)
        return stretch;
    double ratio = stats_median(ratios, ratio_count);
    for (TrialSeries *series = list; series < list + count; series++) {
        for (SeriesReading *at = series->readings; at < series->readings + series->count; at++)
            at->uops = (at->blockers + at->uops) / ratio - at->blockers;
        qsort(series->readings, series->count, sizeof *series->readings, compare_readings);
    }
    return stretch * ratio;
}
