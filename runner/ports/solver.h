// Finds each µop's own set of ports from what a loop confines to each set. The µops confined to a set are its
// own and those of every set that it holds.
#pragma once

#include "records/port_map.h"

typedef struct {
    double value, error;     // µops in a trip
    const char *unavailable; // why there is no value, or NULL
} Pressure;

// The arrays are indexed by each set's first kind.
typedef struct {
    Pressure confined[UNIT_COUNT], own[UNIT_COUNT];
    KindSet contradicted; // the sets whose readings add up to more than a wider set's
} SetPressures;

Pressure pressure_missing(const char *reason);
// Whether the pressure has a value that is more than its error.
bool pressure_is_positive(Pressure pressure);
// For a count that must be whole: if it is near a whole number, its error is made to reach that.
// A small part of one µop is none.
Pressure pressure_widened_to_whole(Pressure pressure);
// Sets `own` and `contradicted`. With `whole`, every trip runs the same instructions.
void solver_solve(Arena *arena, const PortMap *map, bool whole, SetPressures *pressures);
// The reason for two sets that each have counted the same µop.
const char *solver_shared_reason(Arena *arena, const PortMap *map, UnitKind a, UnitKind b);
