// What the probe knows of a core: its map of ports, and how well each form of blocker serves on it.
#pragma once

#include "records/port_map.h"

typedef struct {
    double rate; // the µops that it runs in a cycle; 0 if it is not used
    // What one µop of each kind reads under these blockers beyond its due, which is 1 if their ports hold the
    // kind's, and otherwise 0.
    double excess[UNIT_COUNT];
} FormRecord;

typedef struct {
    bool known;
    PortMap map;
    FormRecord forms[MAX_BLOCKER_FORMS]; // each serves the set of its kind
    double closing[UNIT_COUNT]; // the µops there of the decrement and branch that close a body's loop
    // For two sets that overlap, how many ports they have together; 0 if that is not known.
    double unions[UNIT_COUNT][UNIT_COUNT];
    double stretch; // a trial's measured time over its true time, which entering and leaving the loop add to
    double losses;  // the share of the self-test's trials that lost cycles to their placement
} CoreStructure;

// Gives every kind this reason.
void structure_fail(CoreStructure *structure, const char *reason);
// Keeps the structure in a run's info, so that a resumed run goes on with the same.
void structure_write(Arena *arena, Properties *info, MapKind which, const CoreStructure *structure);
// Leaves it unknown if the info does not have all of it.
void structure_read(Arena *arena, const Properties *info, MapKind which, CoreStructure *structure);
