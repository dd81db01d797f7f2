// Measures all the points of a measurement. A visit to a point takes a few samples of it. Pilot visits come
// first, and decide how many repetitions each point needs. Each repetition then visits the points in a new
// order.
#pragma once

#include "worker/supervisor.h"

// The note of a point whose pointer chase starts from the same place in every sample.
#define CHASE_RESTARTS                                                                                      \
    "every sample restarts the chase, so this measures a few cached lines, not the whole buffer; name the " \
    "pointer's register as the data's `cursor`, or in C keep the position in a global"

// What lasts from one measurement of a run to the next.
typedef struct {
    const Host *host;
    SamplerState sampling;
    size_t core; // the index of the core that was last found quiet
    size_t jobs; // how many cores measure at once
    uint64_t seed;
    bool quick;
    Supervision supervision;
    // Work is counted in points of typical cost. These are the whole run's, that of the measurements which
    // have not begun, and the current measurement's.
    double total_work, work_left, work;
} Scheduler;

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
