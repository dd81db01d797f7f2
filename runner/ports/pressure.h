// Measures the µops that loops need on each set of a core's ports, and withholds those that it cannot vouch
// for. docs/probe.md explains the method.
#pragma once

#include "ports/loop_pressures.h"

bool pressure_measure(Trials *trials, LoopPressures *loops, size_t count, Error *error);
