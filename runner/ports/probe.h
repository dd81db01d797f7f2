// The probe finds port pressure by timing, on machines that cannot count it. It inserts blockers (see
// arch/blockers.h) into a loop, and infers from the time how many µops the loop has on each set of ports.
#pragma once

#include "host/catalog.h"
#include "ports/structure.h"
#include "ports/trials.h"

// About how many trials the self-test and one loop take.
enum { PROBE_SELFTEST_TRIALS = 500, PROBE_LOOP_TRIALS = 50 };

// Runs the self-test, whose raw samples are then in trials->raw. The structure's texts go into `arena`. `row`
// is NULL for a CPU that is not in the catalog.
bool probe_start(Trials *trials, Arena *arena, const CpuRow *row, MapKind which, CoreStructure *structure,
                 Error *error);
// Whether some point of the measurement would be probed with this map.
bool probe_needs_map(const Program *programs, const Measurement *measurement, MapKind which);
// Gives each measured point its probed figures and its bound, which is what limits its speed; or the reasons
// why it has none. The structures that it needs must be known.
bool probe_points(Trials *trials, const CoreStructure structures[MAP_COUNT], const Program *programs,
                  Measurement *measurement, Error *error);
// How many different loops of the measurement would be probed.
size_t probe_loop_count(const Program *programs, const Measurement *measurement);
