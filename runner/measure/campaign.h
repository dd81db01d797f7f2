// Measures all the points of a measurement: pilots first, then shuffled repetitions.
#pragma once

#include "measure/supervisor.h"

#define CHASE_RESTARTS                                                                                      \
    "every sample restarts the chase, so this measures a few cached lines, not the whole buffer; name the " \
    "pointer's register as the data's `cursor`, or in C keep the position in a global"

// What lasts from one measurement of a run to the next.
typedef struct {
    const Host *host;
    Conditions conditions;
    size_t core;
    uint64_t seed;
    bool quick;
    Supervision supervision;
} Campaign;

void campaign_start(Campaign *campaign, const Host *host, double patience_seconds);
// Reads the gate for a while on the given cores. `quiet` receives the fraction of quiet readings.
bool campaign_survey(Campaign *campaign, const Cores *cores, double seconds, double *quiet, Error *error);

typedef struct {
    const Program *programs; // one for each point
    Passes passes;
    size_t repetitions; // 0: pilots choose for each point
    double share;       // of the run's work
} Request;

bool campaign_measure(Arena *arena, Campaign *campaign, const Request *request, Measurement *measurement,
                      Error *error);
// The repetitions for a point whose pilots gave these cycles and took this long a visit. Sorts `cycles`.
size_t campaign_repetitions(double *cycles, size_t count, double visit_seconds, bool quick);
// Visits to a point and pass in a typical case, pilots included.
size_t campaign_typical_visits(size_t repetitions, bool quick);
