// Checks a loop's readings against what its instructions could need. Time that the whole core loses, to a
// fence or a mispredicted branch, would otherwise read as µops.
#pragma once

#include "ports/loop.h"
#include "ports/solver.h"
#include "ports/structure.h"

bool doubts_exceeds_limit(const ProbedLoop *loop, const CoreStructure *structure, UnitKind set,
                          Pressure confined);
// Whether it reads more µops than it would have if each of its instructions had one.
bool doubts_has_many_uops(const ProbedLoop *loop, const CoreStructure *structure, const SetPressures *found);
// Replaces each value that cannot be trusted with the reason.
void doubts_withhold(const ProbedLoop *loop, const CoreStructure *structure, Pressure confined[UNIT_COUNT]);
