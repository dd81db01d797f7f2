// Finds how many µops a loop confines to a set of ports. With enough blockers, those ports set the loop's
// speed: if they run w µops a cycle, and a trip with N blockers takes T cycles, the loop has w T - N of its
// own there. A trial can lose cycles to an unlucky schedule but cannot gain any, so a series of trials with
// different placements of the blockers is judged by its lowest readings.
#pragma once

#include "ports/trials.h"

enum { MAX_PLACEMENTS = 8, MAX_VOTING_PLACEMENTS = 16 };

typedef struct {
    double uops, blockers; // in a trip
} SeriesReading;

typedef struct TrialSeries {
    const ProbedLoop *loop;
    const Blockers *blockers;
    size_t form;        // of the blockers
    double rate;        // w; 0 for a series that is not to be run
    double min_cycles;  // for which blockers are inserted
    BlockerShare guest; // µops that are inserted as if they were the loop's
    double second_part; // if not 0, the guest's form is instead this share of the blockers
    bool votes;         // it is judged by its most common reading, and may have more placements
    size_t min_trials;
    // These two are for is_settled.
    size_t usual_trials;
    double expected;
    bool (*is_settled)(const struct TrialSeries *series);

    size_t tried, count;
    SeriesReading readings[MAX_VOTING_PLACEMENTS]; // lowest first
    const char *problem;                           // of the latest trial that gave no reading
} TrialSeries;

// Adds trials until each series is settled, has had all its placements, or cannot be run.
// `stretch` is a trial's measured time over its true time.
bool series_run(Trials *trials, TrialSeries *list, size_t count, double stretch, Error *error);
// The stretch drifts by a few parts in a thousand. This scales all readings by the one factor that brings
// those of regular loops nearest to whole numbers, and returns the new stretch.
double series_refit(Arena *arena, TrialSeries *list, size_t count, double stretch);
// How far a reading with this many blockers may be off by noise alone.
double series_tolerance(double blockers);
// How many readings from `start` on agree with that one.
size_t series_agreeing(const TrialSeries *series, size_t start);
// The median of those.
const SeriesReading *series_middle(const TrialSeries *series, size_t start);
// Where the readings start that agree with clearly more others than any of the rest do; or series->count.
size_t series_most_common(const TrialSeries *series);
