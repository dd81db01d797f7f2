// Doubles a kernel's iterations until its samples are long enough.
#include "sampling/sizing.h"

#include "records/kernel.h"
#include "sampling/reference.h"

#include <math.h>

// Samples are short because interrupts hit over a tenth of those that last 80 µs. Kernels with large data
// need longer ones, to average out their cache misses, and to return to each line before other programs have
// evicted it.
static const double SAMPLE_SECONDS = 10e-6, LARGE_DATA_SAMPLE_SECONDS = 200e-6;
// The shortest sample on a coarse timer, for each 10 ns by which the timer's step exceeds 10 ns.
static const double SLOW_TIMER_SAMPLE_SECONDS = 20e-6;

// Gives the shortest time of up to three calls. False if the kernel misbehaved.
static bool time_fastest_call(const Executor *executor, const Calibration *calibration, uint64_t iterations,
                              double *seconds) {
    *seconds = INFINITY;
    for (int tries = 0; tries < 3 && (!tries || *seconds < VERY_LONG_SAMPLE_SECONDS); tries++) {
        RawSample raw = {0};
        if (!executor->call(executor->context, iterations, &raw))
            return false;
        executor->measure_overhead(executor->context, &raw);
        *seconds = fmin(*seconds, fmax(0, sample_net_ticks(&raw.sample)) / calibration->ticks_per_second);
    }
    return true;
}

static double min_sample_seconds(const Calibration *calibration, const Visit *visit) {
    double wanted = visit->data_bytes > LARGE_DATA_BYTES ? LARGE_DATA_SAMPLE_SECONDS : SAMPLE_SECONDS;
    return fmax(wanted, SLOW_TIMER_SAMPLE_SECONDS * (double)(reference_timer_of(calibration).stretch - 1));
}

// The share of a sample that the fixed cost of a call may take. Slow kernels are allowed more, since each
// doubling of their iterations is expensive.
static double max_fixed_share(double sample_seconds) {
    if (sample_seconds >= 0.1)
        return 0.5;
    return sample_seconds >= 1e-3 ? 0.02 : 0.002;
}

// Doubles the iterations until a sample is long enough, and until the work that the kernel does only once in
// a call is a negligible part of it. Powers of two keep the choice the same from run to run.
Sizing sizing_choose(const Executor *executor, const Calibration *calibration, Visit *visit) {
    double min_seconds = min_sample_seconds(calibration, visit);
    double fixed_seconds = INFINITY, seconds, doubled_seconds;
    if (!time_fastest_call(executor, calibration, 1, &seconds))
        return SIZING_MISBEHAVED;
    double shortest_seconds = seconds;
    int steep_doublings = 0; // in a row, each of which more than tripled the time
    for (visit->iterations = 1; visit->iterations < MAX_ITERATIONS; visit->iterations *= 2) {
        if (!time_fastest_call(executor, calibration, 2 * visit->iterations, &doubled_seconds))
            return SIZING_MISBEHAVED;
        // Noise can make one call take twice as long as the last, which would hide the fixed cost. So after
        // the first doubling, an estimate of that cost counts only once the time has clearly outgrown the
        // shortest call's.
        if (visit->iterations == 1 || doubled_seconds > 2.5 * shortest_seconds)
            fixed_seconds = fmin(fixed_seconds, fmax(0, 2 * seconds - doubled_seconds));
        steep_doublings = doubled_seconds > 3 * seconds ? steep_doublings + 1 : 0;
        visit->superlinear = steep_doublings >= 3;
        if (seconds >= min_seconds && fixed_seconds <= max_fixed_share(seconds) * seconds)
            return SIZING_DONE;
        shortest_seconds = fmin(shortest_seconds, doubled_seconds);
        seconds = doubled_seconds;
    }
    return SIZING_IGNORED;
}

void sizing_revise(const Calibration *calibration, const KeptSamples *pilot, Visit *visit) {
    enum { MAX_DOUBLINGS = 3 };
    double seconds = 0; // of the longest sample, so that only a clear shortfall counts
    for (size_t i = 0; i < pilot->count; i++)
        seconds = fmax(seconds, sample_net_ticks(&pilot->raw[i].sample) / calibration->ticks_per_second);
    if (visit->superlinear || visit->call)
        return;
    for (int i = 0; i < MAX_DOUBLINGS && seconds < min_sample_seconds(calibration, visit) &&
                    visit->iterations < MAX_ITERATIONS;
         i++) {
        visit->iterations *= 2;
        seconds *= 2;
    }
}
