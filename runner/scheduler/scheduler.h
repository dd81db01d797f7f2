// Measures all the points of a measurement. A visit to a point takes a few samples of it. Pilot visits come
// first, and decide how many repetitions each point needs. Each repetition then visits the points in a new
// order.
#pragma once

#include "scheduler/state.h"

// The note of a point whose pointer chase starts from the same place in every sample.
#define CHASE_RESTARTS                                                                                      \
    "every sample restarts the chase, so this measures a few cached lines, not the whole buffer; name the " \
    "pointer's register as the data's `cursor`, or in C keep the position in a global"

typedef struct {
    const Program *programs; // one for each point
    Passes passes;
    size_t repetitions;   // 0: they are chosen for each point
    double extra_seconds; // for more repetitions of the points that turn out unsteady
    double work;          // in points of typical cost; decides the share of the run's waiting time
    bool no_pilot;        // with fixed repetitions, the first visit may also choose the iterations
    SpareWork *spare;     // or NULL; it may begin once every point has samples, and may fail points
} MeasureRequest;

// Gives each point its samples, or marks it as skipped or failed.
bool scheduler_measure(Arena *arena, Scheduler *scheduler, const MeasureRequest *request,
                       Measurement *measurement, Error *error);
