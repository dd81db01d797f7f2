// The µops that a loop needs on each kind of unit, from the time that it adds to a run of blockers.
// docs/ports.md explains the method.
#pragma once

#include "ports/trials.h"

enum { WEAVINGS = 7 };

// What the self-test found out about one kind of unit.
typedef struct {
    const char *unavailable;  // the reason, or NULL
    double width;             // measured: how many a cycle
    double rate;              // whole: the blockers that run in a cycle
    double closing;           // whole: what the loop's own count and branch put on it
    double costs[UNIT_COUNT]; // whole: what one µop of each other kind puts on it
} UnitFacts;

typedef struct {
    UnitFacts units[UNIT_COUNT];
    double stretch; // of a measured trip over a true one, from starting and leaving the loop
} Machine;

typedef struct {
    double value, error; // µops for a trip
    const char *unavailable;
} Pressure;

// One loop's trials on every unit.
typedef struct {
    size_t first[UNIT_COUNT]; // of WEAVINGS trials
    Pressure pressures[UNIT_COUNT];
} Survey;

// Adds the trials for one unit of a loop whose trips take `cycles`; or says why there are none.
void pressure_plan(Trials *trials, const Machine *machine, const Program *program, double cycles,
                   Blocker unit, size_t weavings, Survey *survey);
// The least of the weavings, or with `usual` the level at which most of them are.
Pressure pressure_read(const Trials *trials, const Machine *machine, size_t first, size_t weavings,
                       bool usual);
// Reads every unit of a survey that was planned with WEAVINGS.
void pressure_conclude(const Trials *trials, const Machine *machine, Survey *survey);
