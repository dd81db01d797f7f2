// Times loops with blockers inserted, and keeps the raw samples. A trial is one loop with one insertion.
#pragma once

#include "ports/insertion.h"
#include "records/quality.h"
#include "scheduler/scheduler.h"

// The work of measuring a trial, as a share of a typical point's.
#define TRIAL_WORK (1.0 / 5)

typedef struct {
    const ProbedLoop *loop;
    const Blockers *blockers;
    Insertion insertion;
    double cycles;       // of a trip; NAN if there is no figure
    const char *problem; // why there is none, or NULL
} Trial;

typedef struct Trials {
    Arena *arena;
    // Gives each trial its cycles or its problem. It is trials_measure, unless a test simulates a core.
    bool (*run)(struct Trials *trials, Trial *list, size_t count, Error *error);
    Scheduler *scheduler;
    RunQuality quality;
    Measurement raw; // a point for each trial so far
    uint32_t samples_taken;
    Trial *list;
    size_t count, done; // how many trials have been added, and how many of them have run
} Trials;

// Returns the trial's index.
size_t trials_add(Trials *trials, Trial trial);
// Runs the trials that were added since the last call.
bool trials_run(Trials *trials, Error *error);
bool trials_measure(Trials *trials, Trial *list, size_t count, Error *error);
// Measures each program once, as a point of the measurement. The samples are not kept.
bool trials_measure_programs(Trials *trials, const Program *programs, Measurement *measurement, Error *error);
