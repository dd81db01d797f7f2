// Estimates how long points take to measure, for sharing out the patience and for telling the time left.
#pragma once

#include "code/program.h"
#include "records/measurement.h"

// Work is counted in points of typical cost, each of which takes about this long on a quiet core.
#define TYPICAL_POINT_SECONDS 0.012

// The work of a measurement's points, for each pass. `repetitions` is 0 if they are chosen for each point.
double cost_of_points(const Program *programs, const Measurement *measurement, size_t repetitions,
                      bool quick);
