// Finds a core's structure by experiment, with loops made of blockers alone: how many ports each kind of
// instruction has, which kinds' ports hold or overlap which, and how truly each form of blocker reads µops
// that are known.
#pragma once

#include "ports/structure.h"
#include "ports/trials.h"

// `empty` is a loop that does nothing but count.
bool selftest_run(Trials *trials, const ProbedLoop *empty, const Blockers *blockers, CoreStructure *structure,
                  Error *error);
