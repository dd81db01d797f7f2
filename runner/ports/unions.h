// Looks for µops that two overlapping sets have both counted.
#pragma once

#include "ports/pressure.h"

// Withdraws the values of such sets. `series` has the loop's series for each set.
bool unions_check(Trials *trials, LoopPressures *probed, const Series *series, double stretch, Error *error);
