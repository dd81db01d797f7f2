// Some µops cost a set's blockers more time than they spend on its ports. How much more is measured in a
// reference loop, which has those µops and no others.
#pragma once

#include "ports/series.h"
#include "ports/solver.h"
#include "ports/structure.h"

// The µops of a loop that make one form of blocker read too high.
typedef struct {
    double excess;           // by how much it may do so
    UnitKind cause;          // the set that adds the most to that
    double uops[UNIT_COUNT]; // on each set that adds to it; NAN if they are not known
} Disturbance;

// If `found` is NULL, the loop is taken to have one µop on each set. `whole` is as in solver_solve.
Disturbance disturbance_of(const FormRecord *record, const SetPressures *found, bool whole);
// Fills in the form, the guest and the expected reading of a series that has its empty loop already. False if
// no reference loop can stand for these µops.
bool disturbance_plan_reference(const Disturbance *disturbance, const CoreStructure *structure, size_t form,
                                TrialSeries *reference);
