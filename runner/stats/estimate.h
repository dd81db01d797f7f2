// One metric of one point: a value and its 95% interval, from independent repetitions.
#pragma once

#include "base/arena.h"
#include "stats/modes.h"
#include "stats/stats.h"
#include "stats/status.h"

#include <stdbool.h>

#define ESTIMATOR                                                                                      \
    "20% trimmed mean of the repetitions' medians, with a Tukey-McLaughlin interval; for an unstable " \
    "point, the mean of the repetitions' means, with Student's interval"

enum { MAX_REPETITIONS = 1000, MIN_REPETITIONS_FOR_A_VERDICT = 3 };

typedef struct {
    const char *name;
    Origin origin;
    Status status;
    const char *note;
    double value, low, high;   // NAN where there is none
    double half_width;         // of the interval, from the repetitions alone; INFINITY for one repetition
    double min_error;          // the calibration's error, as a share of the value
    double resolution;         // the clock's resolution, in the value's unit
    const double *medians;     // of each repetition, in the order measured
    const double *repetitions; // what the value is computed from: the medians or, with `is_mean`, the means
    size_t count;
    bool is_mean;      // the point is unstable, so its value is the mean of all repetitions
    bool is_range;     // low and high are hard limits, not a confidence interval
    const Mode *modes; // the most frequent first; only if there are several
    size_t mode_count;
    size_t run;   // tells apart the runs of a folder that has reused measurements
    double drift; // how far it may differ in another of those runs, as a share of the value
} Estimate;

// What estimate_summarise needs beyond the repetitions' medians.
typedef struct {
    const double *samples; // all of them, to find modes that hide inside repetitions
    size_t sample_count;
    double min_scale;    // differences are relative to the value or to this, whichever is larger
    const double *means; // of each repetition; NULL to use the medians instead
    // The rule for run folders of the first format: an unstable point's value is its most frequent mode, and
    // its interval is the whole range of its repetitions.
    bool format_1;
} Scatter;

// Completes an estimate that has its medians, min_error and resolution. An `ok` status becomes `unstable` if
// the repetitions disagree. The value is then the mean of them all, which is what a program that runs the
// loop for long would pay.
void estimate_summarise(Arena *arena, Estimate *estimate, const Scatter *scatter);
// The estimate without its first `skipped` repetitions.
Estimate estimate_from_rest(const Estimate *estimate, size_t skipped);
// How many of the first repetitions are set aside for choosing among points, as when a claim asks for the
// slowest. The chosen point's value comes from the other repetitions, so that the choice does not bias it.
size_t estimate_choosing_count(size_t count);
// The median of the repetitions that are set aside, or with `is_mean` their mean, less a tenth at each end.
// NAN if there are none.
double estimate_choosing_value(const Estimate *estimate);
// Copies the repetitions, replacing each trimmed one by the nearest that is kept.
void estimate_winsorise(const Estimate *estimate, double *winsorised);
// How many repetitions are so far from the value that they count as another speed.
size_t estimate_count_outliers(const Estimate *estimate);
