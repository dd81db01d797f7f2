// Decides whether a point can do without the gate. That needs visits which took samples both while the core
// was busy and while it was quiet.
#pragma once

#include "records/measurement.h"
#include "sampling/sampler.h"

typedef struct {
    double count, sum, squares;
} RunningSum;

typedef struct {
    RunningSum levels;  // the logarithm of each visit's cycles
    RunningSum effects; // the logarithm of its busy cycles over its quiet ones
} WaiverEvidence;

void waiver_add_visit(WaiverEvidence *evidence, const KeptSamples *kept);
// Whether a busy core has been shown to change the point's time by too little to matter.
bool waiver_is_due(const WaiverEvidence *evidence, GateWaiver *waiver);
