// Corrects the readings that a loop's own µops have disturbed, or else withdraws them.
#pragma once

#include "ports/loop_pressures.h"

// Whether the set's reading may be too high. `series` has the loop's series for each set.
bool corrections_are_needed(const LoopPressures *probed, const TrialSeries *series, UnitKind set);
// Changes the loops' confined pressures, and leaves them to be solved again.
bool corrections_apply(Trials *trials, LoopPressures *loops, TrialSeries (*series)[UNIT_COUNT], size_t count,
                       double stretch, Error *error);
