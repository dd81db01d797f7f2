// Chooses how many iterations a kernel's samples have.
#pragma once

#include "sampling/sampler.h"

typedef enum { SIZING_DONE, SIZING_MISBEHAVED, SIZING_IGNORED } Sizing;

// Chooses visit->iterations. SIZING_IGNORED means that the kernel's time does not grow with its iterations.
Sizing sizing_choose(const Executor *executor, const Calibration *calibration, Visit *visit);
// Raises visit->iterations if the samples of a pilot visit, which is made before the repetitions, were too
// short. sizing_choose does not wait for a quiet core, so a busy sibling thread can make it choose too few.
// The fixed cost of a call would then weigh more at this point than at the others.
void sizing_revise(const Calibration *calibration, const KeptSamples *pilot, Visit *visit);
