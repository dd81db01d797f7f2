// Judges a run by its controls.
#include "analysis/controls.h"

#include "analysis/summary.h"
#include "base/text.h"
#include "sampling/gate.h"

#include <math.h>

// How far, relatively, a control may be off before timings are noisy.
static const double MAX_ERROR = 0.05, MAX_VECTOR_ERROR = 0.1;
// No real core is beyond these limits.
static const double MAX_NOPS_PER_CYCLE = 18, MIN_HERTZ = 0.3e9, MIN_MULTIPLY_CYCLES = 1.25;

double controls_expected(const char *kernel, const Calibration *calibration) {
    if (text_equal(kernel, "multiply") && calibration->multiply_cycles)
        return calibration->multiply_cycles;
    return text_equal(kernel, "add") ? 1 : NAN;
}

// An emulator drops NOPs altogether, or is very slow, or takes the same time for every instruction.
const char *controls_emulator_sign(double hertz, double nops_per_cycle, double multiply_ratio) {
    if (nops_per_cycle > MAX_NOPS_PER_CYCLE)
        return "more NOPs a cycle than any core can";
    if (hertz < MIN_HERTZ)
        return "at under 0.3 GHz";
    if (multiply_ratio < MIN_MULTIPLY_CYCLES)
        return "a multiply as fast as an add";
    return NULL;
}

static const char *emulator_note(Arena *arena, const Point *point, double cycles,
                                 const Calibration *calibration) {
    size_t count = point->sample_count;
    if (!count)
        return NULL;
    double *hertz = NEW(arena, double, count), *rates = NEW(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        hertz[i] = calibration->ticks_per_second / sample_ticks_per_cycle(&point->samples[i], calibration);
        rates[i] = (double)calibration->gate_slots / gate_cycles(calibration, point->samples[i].before);
    }
    const char *sign = controls_emulator_sign(stats_median(hertz, count), stats_median(rates, count),
                                              text_equal(point->kernel, "multiply") ? cycles : NAN);
    if (!sign)
        return NULL;
    return arena_format(arena, "the controls ran %s, so this is an emulator and its timings mean nothing",
                        sign);
}

// The control's cycles, or NAN if it was noisy. A control has only one speed, so repetitions that disagree
// were disturbed, and their median is used in place of the mean.
static double usual_cycles(Arena *arena, const Point *point) {
    const Estimate *cycles = point_estimate(point, "cycles", ORIGIN_CALIBRATED);
    if (!cycles->is_mean)
        return cycles->status > STATUS_UNSTABLE ? NAN : cycles->value;
    return stats_median(arena_copy(arena, cycles->medians, cycles->count * sizeof(double)), cycles->count);
}

static void judge_chains(Arena *arena, const Measurement *set, RunQuality *quality) {
    for (const Point *point = set->points; point < set->points + set->point_count; point++) {
        double cycles = usual_cycles(arena, point);
        double expected = controls_expected(point->kernel, &quality->calibration);
        double error = fabs(cycles / expected - 1);
        if (!quality->noisy_note)
            quality->noisy_note =
                emulator_note(arena, point, point_estimate(point, "cycles", ORIGIN_CALIBRATED)->value,
                              &quality->calibration);
        quality->calibration_error = fmax(quality->calibration_error, error);
        if (error > MAX_ERROR && !quality->noisy_note)
            quality->noisy_note =
                arena_format(arena,
                             "the control chain of %s read %.3g cycles for %g, so cycles cannot "
                             "be calibrated on this machine",
                             point->kernel, cycles, expected);
    }
}

// The points come in pairs: a chain as a user would write it, and the same chain after its source register
// has been written. The two must take the same time.
static void judge_registers(Arena *arena, const Measurement *set, RunQuality *quality) {
    for (size_t i = 0; i + 1 < set->point_count && !quality->vector_noisy_note; i += 2) {
        double plain = usual_cycles(arena, &set->points[i]);
        double written = usual_cycles(arena, &set->points[i + 1]);
        if (fabs(plain / written - 1) > MAX_VECTOR_ERROR)
            quality->vector_noisy_note = arena_format(
                arena,
                "the control chain of %s read %.3g cycles, but %.3g after its source was written, so kernels "
                "start in a state that distorts the times of vector code",
                set->points[i].kernel, plain, written);
    }
}

void controls_judge(Arena *arena, Measurement controls[CONTROLS_COUNT], RunQuality *quality) {
    const RunQuality assumed = {quality->calibration, .calibration_error = MIN_CALIBRATION_ERROR};
    *quality = assumed;
    for (size_t i = 0; i < CONTROLS_COUNT; i++) {
        summary_derive(arena, &assumed, &controls[i]);
        if (i == CONTROLS_REGISTERS)
            judge_registers(arena, &controls[i], quality);
        else
            judge_chains(arena, &controls[i], quality);
    }
}

bool controls_show_disturbance(Arena *arena, const Measurement *alone, const Measurement *copies,
                               const char **finding) {
    static const double MAX_DIFFERENCE = 0.01;
    size_t compared = 0, noisy = 0;
    double most = 0;
    for (size_t i = 0; i < copies->point_count; i++) {
        double own = usual_cycles(arena, &alone->points[i % alone->point_count]),
               beside = usual_cycles(arena, &copies->points[i]);
        compared += isnan(own) ? 0 : 1;
        noisy += !isnan(own) && isnan(beside);
        most = fmax(most, fabs(beside / own - 1));
    }
    if (!compared)
        *finding =
            "the controls never had a quiet core, so nothing shows that the jobs leave each other alone";
    else if (2 * noisy > compared)
        *finding = "side by side the controls found no quiet core, although alone they did";
    else
        *finding = arena_format(arena, "side by side the controls read up to %.2g%% from what they did alone",
                                100 * most);
    return 2 * noisy > compared || most > MAX_DIFFERENCE;
}
