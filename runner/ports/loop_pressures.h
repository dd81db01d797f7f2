// A loop that is being probed, and what has been found of it.
#pragma once

#include "ports/empty.h"
#include "ports/series.h"
#include "ports/solver.h"
#include "ports/structure.h"

typedef struct {
    const ProbedLoop *loop;
    const Blockers *blockers;
    const CoreStructure *structure;
    const EmptyLoop *empty; // one for each LoopClosing
    SetPressures pressures; // the result; `confined` also has the issue slots
} LoopPressures;
