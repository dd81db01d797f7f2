// What the controls at a run's start and end (lua/controls.lua) say about all its other numbers.
#pragma once

#include "measure/summary.h"

enum { CONTROLS_START, CONTROLS_END, CONTROLS_COUNT };

// The cycles that a control must read on any real core of the architecture; NAN if that is not known.
double controls_expected(const char *kernel, const char *architecture);
// Derives the controls' estimates, and from them grounds->calibration_error and grounds->distrust.
// A set that was not measured has no points.
void controls_judge(Arena *arena, const char *architecture, Measurement controls[CONTROLS_COUNT],
                    Grounds *grounds);
