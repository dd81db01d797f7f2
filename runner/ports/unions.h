// Looks for µops that two overlapping sets have both counted.
#pragma once

#include "ports/loop_pressures.h"

// Withdraws the values of such sets. `series` has the loop's series for each set.
bool unions_check(Trials *trials, LoopPressures *probed, const TrialSeries *series, double stretch,
                  Error *error);
