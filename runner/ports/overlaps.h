// The self-test's last step: which sets have some ports in common, although neither holds the other.
#pragma once

#include "ports/structure.h"
#include "ports/trials.h"

// Sets the map's `overlaps` and the structure's `unions`. `forms` has a form for each kind, and the core
// issues `slots` µops in a cycle.
bool overlaps_find(Trials *trials, const ProbedLoop *empty, const Blockers *blockers,
                   const size_t forms[UNIT_COUNT], double slots, CoreStructure *structure, Error *error);
