// A core that exists only as a map of ports, on which the probe's trials can be run.
#pragma once

#include "ports/empty.h"
#include "ports/trials.h"
#include "tests/support/port_maps.h"

typedef struct {
    const char *name;
    PortMasks ports;
    double slots;
    // What a µop of the second kind takes from the first kind's blockers beyond its due, in µops. Where
    // either is an extract, that holds only for blockers that write a general register.
    double excess[UNIT_COUNT][UNIT_COUNT];
    double first_nop_rate; // the first form for the slots runs no faster than this; 0 for no such limit
    UnitKind doubled;      // a kind whose blocker has two µops, or UNIT_SLOTS
    bool fuses_first_nops; // two of that form take one slot
} SimulatedCore;

typedef struct {
    ProbedLoop loop;
    double of_kind[UNIT_COUNT]; // µops, without the closing branch
    unsigned other_ports;       // if not 0, it has one more µop, for these ports
    double stall_cycles;
    bool varies; // its trips take different paths
} SimulatedLoop;

// Trials on the core. Their loops must be SimulatedLoops. One in five loses a cycle, and all are a little
// noisy.
Trials simulated_trials(Arena *arena, const SimulatedCore *core, uint64_t seed);
// Fills in `loop` from the µops.
void simulated_loop_complete(const SimulatedCore *core, SimulatedLoop *simulated);
const Blockers *simulated_blockers(void);
// One for each LoopClosing.
const EmptyLoop *simulated_empty_loops(const SimulatedCore *core);
