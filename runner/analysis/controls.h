// Judges a run by its controls (lua/controls.lua). These are kernels whose times are known in advance, so
// their errors show how far the run's other numbers can be trusted.
#pragma once

#include "analysis/summary.h"

// The cycles that a control must read on this core; NAN if that is not known.
double controls_expected(const char *kernel, const Calibration *calibration);
// What shows that these readings come from an emulator, or NULL. `multiply_ratio` is a multiply's time over
// an add's.
const char *controls_emulator_sign(double hertz, double nops_per_cycle, double multiply_ratio);
// Derives the controls' estimates, and from them every field of `quality` but its calibration, which the
// caller sets. A set of controls that was not measured has no points.
void controls_judge(Arena *arena, Measurement controls[CONTROLS_COUNT], RunQuality *quality);
// Compares copies of the controls that were measured side by side, one whole copy after another, with those
// that were measured alone. Both have their estimates. `finding` says what they show.
bool controls_show_disturbance(Arena *arena, const Measurement *alone, const Measurement *copies,
                               const char **finding);
