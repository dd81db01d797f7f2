// The quiet-core gate. A loop of NOPs runs at the core's full width only while no other thread shares it.
#pragma once

#include "measure/sample.h"

// Sampling is stricter than judging, so that a floor which later sinks a little convicts nothing.
#define GATE_SAMPLING_TOLERANCE 0.015
#define GATE_JUDGING_TOLERANCE 0.025
#define CALIBRATION_TOLERANCE 0.006

enum { GATE_BINS = 2048 };

// Learns the floor from readings: the lowest level at which many of them gather.
typedef struct {
    uint32_t bins[GATE_BINS];
    uint32_t total;
} Gate;

// Sets the floor's upper bound from the core's width, or leaves it open for a width of 0.
void gate_start(Gate *gate, Scale *scale, double width);
// Takes in two consecutive readings, and lowers scale->gate_floor_cycles if they call for it.
void gate_learn(Gate *gate, Scale *scale, Reading first, Reading second);

double gate_cycles(const Scale *scale, Reading reading);
bool gate_is_open(const Scale *scale, Reading reading, double tolerance);
bool gate_clock_held(Reading first, Reading second);
// Whether a stored sample counts as taken on a quiet core.
bool gate_passes(const Scale *scale, const Sample *sample);
