// What the controls say about a run.
#include "measure/controls.h"

#include "base/text.h"
#include "measure/gate.h"

#include <math.h>

static const double MOST_ERROR = 0.05, WIDEST_CORE = 18, LEAST_HERTZ = 0.3e9, LEAST_MULTIPLY_CYCLES = 1.25;

double controls_expected(const char *kernel, const char *architecture) {
    return text_equal(kernel, "add")                                              ? 1
           : text_equal(kernel, "multiply") && text_equal(architecture, "x86_64") ? 3
                                                                                  : NAN;
}

// An emulator drops NOPs altogether, or crawls, or takes the same time over every instruction.
static const char *doubt_hardware(Arena *arena, const Point *point, double cycles, const Scale *scale) {
    size_t too_wide = 0, too_slow = 0;
    for (const Sample *sample = point->samples; sample < point->samples + point->sample_count; sample++) {
        too_wide += (double)scale->gate_slots / gate_cycles(scale, sample->before) > WIDEST_CORE;
        too_slow += scale->ticks_per_second / sample_ticks_per_cycle(sample, scale) < LEAST_HERTZ;
    }
    bool too_even = text_equal(point->kernel, "multiply") && cycles < LEAST_MULTIPLY_CYCLES;
    const char *sign = 2 * too_wide > point->sample_count   ? "more NOPs a cycle than any core can"
                       : 2 * too_slow > point->sample_count ? "at under 0.3 GHz"
                       : too_even                           ? "a multiply as fast as an add"
                                                            : NULL;
    if (!sign)
        return NULL;
    return arena_format(arena, "the controls ran %s, so this is an emulator and its timings mean nothing",
                        sign);
}

void controls_judge(Arena *arena, const char *architecture, Measurement controls[CONTROLS_COUNT],
                    Grounds *grounds) {
    const Grounds assumed = {grounds->scale, LEAST_CALIBRATION_ERROR, NULL};
    *grounds = assumed;
    for (Measurement *set = controls; set < controls + CONTROLS_COUNT; set++) {
        summary_derive(arena, &assumed, set);
        for (const Point *point = set->points; point < set->points + set->point_count; point++) {
            const Estimate *cycles = point_estimate(point, "cycles", ORIGIN_CALIBRATED);
            double expected = controls_expected(point->kernel, architecture),
                   error = fabs(cycles->value / expected - 1);
            if (!grounds->distrust)
                grounds->distrust = doubt_hardware(arena, point, cycles->value, &grounds->scale);
            if (cycles->status > STATUS_UNSTABLE || isnan(error))
                continue;
            grounds->calibration_error = fmax(grounds->calibration_error, error);
            if (error > MOST_ERROR && !grounds->distrust)
                grounds->distrust =
                    arena_format(arena,
                                 "the control chain of %s read %.3g cycles for %g, so cycles cannot be "
                                 "calibrated on this machine",
                                 point->kernel, cycles->value, expected);
        }
    }
}
