// The quiet-core gate and its floor.
#include "measure/gate.h"

#include <math.h>

// Bins are 0.25% wide and start at 32 slots a cycle.
static const double BIN_RATIO = 1.0025, LEAST_CYCLES_PER_SLOT = 1.0 / 32;
// Loop overhead keeps a quiet core slightly off its width; a busy sibling costs a third of it or more.
static const double WIDTH_ALLOWANCE = 1.06;
enum { CLUSTER_BINS = 4, LEAST_CLUSTER = 24, LEAST_CLUSTER_SHARE = 500, REVIEW_INTERVAL = 8 };

void gate_start(Gate *gate, Scale *scale, double width) {
    *gate = (Gate){0};
    double slots = (double)scale->gate_slots;
    scale->gate_floor_cycles = width > 0 ? slots / width * WIDTH_ALLOWANCE
                                         : slots * LEAST_CYCLES_PER_SLOT * pow(BIN_RATIO, GATE_BINS);
}

double gate_cycles(const Scale *scale, Reading reading) {
    return (double)reading.gate / (double)reading.chain * (double)scale->calibration_cycles;
}

bool gate_is_open(const Scale *scale, Reading reading, double tolerance) {
    return gate_cycles(scale, reading) <= scale->gate_floor_cycles * (1 + tolerance);
}

bool gate_clock_held(Reading first, Reading second) {
    return first.chain && fabs((double)second.chain / (double)first.chain - 1) <= CALIBRATION_TOLERANCE;
}

bool gate_passes(const Scale *scale, const Sample *sample) {
    return gate_clock_held(sample->before, sample->after) &&
           gate_is_open(scale, sample->before, GATE_JUDGING_TOLERANCE) &&
           gate_is_open(scale, sample->after, GATE_JUDGING_TOLERANCE);
}

static uint32_t sum_bins(const Gate *gate, size_t first, size_t count) {
    uint32_t sum = 0;
    for (size_t i = first; i < first + count && i < GATE_BINS; i++)
        sum += gate->bins[i];
    return sum;
}

// A slow calibration makes a reading look fast, so the minimum will not do: the floor is the median of the
// lowest cluster. Returns a bin, or GATE_BINS if there is no cluster yet.
static size_t floor_bin(const Gate *gate) {
    uint32_t needed = LEAST_CLUSTER + gate->total / LEAST_CLUSTER_SHARE, window = 0;
    for (size_t top = 0; top < GATE_BINS; top++) {
        window += gate->bins[top] - (top >= CLUSTER_BINS ? gate->bins[top - CLUSTER_BINS] : 0);
        if (window < needed)
            continue;
        size_t bin = top >= CLUSTER_BINS ? top - CLUSTER_BINS + 1 : 0;
        uint32_t half = sum_bins(gate, bin, (size_t)3 * CLUSTER_BINS) / 2;
        for (uint32_t below = gate->bins[bin]; below <= half; below += gate->bins[bin])
            bin++;
        return bin;
    }
    return GATE_BINS;
}

void gate_learn(Gate *gate, Scale *scale, Reading first, Reading second) {
    if (!gate_clock_held(first, second))
        return;
    double unit = (double)scale->gate_slots * LEAST_CYCLES_PER_SLOT;
    double bin = log(fmax(gate_cycles(scale, first), gate_cycles(scale, second)) / unit) / log(BIN_RATIO);
    if (!(bin >= 0 && bin < GATE_BINS))
        return;
    gate->bins[(size_t)bin]++;
    if (++gate->total % REVIEW_INTERVAL)
        return;
    double level = unit * pow(BIN_RATIO, (double)floor_bin(gate) + 0.5);
    if (level < scale->gate_floor_cycles * 0.995)
        scale->gate_floor_cycles = level;
}
