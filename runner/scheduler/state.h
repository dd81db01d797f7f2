// What lasts from one measurement of a run to the next.
#pragma once

#include "worker/supervisor.h"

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
