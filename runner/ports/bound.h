// Names what limits a loop's speed.
#pragma once

#include "ports/loop_pressures.h"

// The trials of a loop with no blockers, and with two numbers of taken jumps inserted.
typedef struct {
    bool planned;
    size_t plain, with_jumps[2];
} BoundTrials;

BoundTrials bound_plan(Trials *trials, const LoopPressures *probed);
// `confined` has the µops of an iteration, which takes `cycles`; a trip of the probed loop has `iterations`.
// NULL if the bound is not known.
const char *bound_name(const Trials *trials, const LoopPressures *probed, BoundTrials own,
                       const Pressure confined[UNIT_COUNT], double cycles, double iterations);
