// Turns the readings of a series into one pressure, or the reason why they give none.
#pragma once

#include "ports/series.h"
#include "ports/solver.h"

enum { MIN_TRIALS = 3 }; // for any reading but none

// For TrialSeries.is_settled: whether more trials are unlikely to change the lowest reading.
bool readings_are_settled(const TrialSeries *series);
Pressure readings_lowest(const Trials *trials, const TrialSeries *series);
Pressure readings_most_common(const Trials *trials, const TrialSeries *series);
