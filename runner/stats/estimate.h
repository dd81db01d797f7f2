// One metric of one point: a value and its 95% interval, from independent repetitions.
#pragma once

#include "base/arena.h"
#include "stats/status.h"

#include <stdbool.h>

#define ESTIMATOR \
    "20% trimmed mean of the repetitions' medians; Tukey-McLaughlin interval, widened by 1 + 2/n"

enum { MOST_REPETITIONS = 1000, LEAST_REPETITIONS_FOR_A_VERDICT = 3, MOST_MODES = 4 };

typedef struct {
    double value, share;
} Mode;

typedef struct {
    const char *name;
    Origin origin;
    Status status;
    const char *note;
    double value, low, high;   // NAN where there is none
    double half_width;         // from the repetitions alone; INFINITY for one repetition
    double least_error;        // relative: what the calibration leaves open
    double resolution;         // absolute: what the clock leaves open
    const double *repetitions; // each one's median, in the order measured
    size_t count;
    const Mode *modes; // the likeliest first; only if there are several
    size_t mode_count;
} Estimate;

typedef struct {
    const double *samples; // all of them, to find modes that hide inside repetitions
    size_t sample_count;
    double least_scale; // differences count against the value or this, whichever is larger
} Scatter;

// Completes an estimate that has its repetitions, least_error and resolution. An `ok` status becomes
// `unstable` if they disagree; then the interval is their whole range and, if there are modes, the value is
// the likeliest.
void estimate_summarise(Arena *arena, Estimate *estimate, const Scatter *scatter);
// The estimate without its first `skipped` repetitions.
Estimate estimate_from_rest(const Estimate *estimate, size_t skipped);
// How many repetitions may be spent on choosing among points.
size_t estimate_choosing_count(size_t count);
// The median of those; NAN if there are none.
double estimate_choosing_value(const Estimate *estimate);
// Each value, with the trimmed ones pulled in to the nearest that is kept.
void estimate_winsorise(const double *values, size_t count, double *winsorised);

// Both sort `values`.
void stats_sort(double *values, size_t count);
double stats_median(double *values, size_t count);
// Student's t for a two-sided 95% interval.
double stats_t(size_t degrees);
