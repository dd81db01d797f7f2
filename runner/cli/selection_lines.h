// Tells the user what a run will measure, and what it reuses or leaves out.
#pragma once

#include "run/selection.h"

// `folder` is the run's path.
void selection_lines_print(const Selection *selection, const char *folder);
