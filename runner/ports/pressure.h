// Measures the µops that loops need on each set of a core's ports, and withholds those that it cannot vouch
// for. docs/probe.md explains the method.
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

bool pressure_measure(Trials *trials, LoopPressures *loops, size_t count, Error *error);
