// How far the same timing may differ between runs on one machine. docs/method.md states the method.
#pragma once

#include "records/measurement.h"
#include "records/quality.h"

// The least drift that is assumed. It is also the least change that a comparison of runs reports.
#define MIN_DRIFT 0.02

// As shares of a value. Time drifts further than cycles do, because it also follows the core's frequency.
typedef struct {
    double cycles, ns;
} Drift;

// `controls` has the judged sets of controls of each run.
Drift drift_between(const Measurement *const *controls, size_t run_count);
// Tells the measurement's estimates which run they are from, and how far they may drift.
void drift_apply(Drift drift, Measurement *measurement);
