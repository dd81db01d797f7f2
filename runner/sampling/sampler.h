// Takes the samples of one visit, which is one repetition of one kernel: it waits for a quiet core, lets the
// kernel's time settle, and keeps the last few samples.
//
// The primer, named below, is a busy loop that runs between samples on cores whose front end slows down
// during light work; see survey/primer.h.
#pragma once

#include "sampling/gate.h"
#include "sampling/patience.h"

// Data of over this size is given time to fill the caches.
enum { LARGE_DATA_BYTES = 128 << 10 };
#define WARMING_SECONDS_PER_BYTE 8e-9
#define MAX_WARMING_SECONDS 30e-3
// Samples of this length are taken as seldom as possible.
#define VERY_LONG_SAMPLE_SECONDS 20e-3

// A sample as the worker takes it, before the sampler has judged it.
typedef struct {
    Sample sample;
    Count counts[MAX_IN_PASS];
    bool counted, preempted, multiplexed;
} RawSample;

// The sampler's only access to the machine, so that tests can replay recordings in its place.
typedef struct {
    void *context;
    double (*seconds)(void *context);
    // Times the calibration chain and the gate. The gate runs next to the sample: after the chain in a
    // reading `before` the sample, and otherwise ahead of it.
    ReferenceTicks (*read)(void *context, bool before);
    // The ticks of one run of a reference loop, on the first thread alone.
    uint64_t (*time)(void *context, Reference loop);
    // Runs the primer for a while, and returns the ticks of the calibration.primer_trips trips of the tight
    // loop that end it.
    uint64_t (*prime)(void *context);
    // Calls the kernel, and fills in the ticks and counts. False if the kernel misbehaved, which ends the
    // visit.
    bool (*call)(void *context, uint64_t iterations, RawSample *raw);
    // Fills in what the call would have cost with no kernel.
    void (*measure_overhead)(void *context, RawSample *raw);
    // Moves to another core. False if none is free.
    bool (*move)(void *context);
    // Loads the kernel and its data afresh.
    bool (*reload)(void *context);
} Executor;

// What a run's visits share.
typedef struct {
    Calibration calibration;
    Gate gate;
    Patience patience;
    double primed_cycles; // what a trip of the tight loop takes once the primer has worked; 0 for no primer
    bool primer_proven;   // the tight loop has reached that speed in this run
    double measuring_seconds;
    // If the runner has other work to do, a visit that finds every core busy for a while gives up, and says
    // so.
    bool may_yield, yielded;
} SamplerState;

// How a kernel is to be called.
typedef struct {
    uint64_t iterations;  // the count that a call gets, so for a body its trips; 0 until it has been chosen
    uint64_t call;        // if nonzero, only the call with this number after loading is timed
    uint64_t data_bytes;  // large data is given time to fill the caches
    bool cold;            // each call starts with flushed caches, so nothing is warmed
    bool superlinear;     // found by sizing: twice the iterations take far more than twice the time
    uint64_t chase_trips; // that take a pointer chase once through its data; 0 if that is not known
    bool ungated;         // its samples are taken on a busy core too
    // The rest is kept by sampler_learn.
    bool varies;           // its visits settle at different speeds, or might, as a branchy loop's do
    double usual_cycles;   // otherwise, the speed at which they do; 0 before the first
    double sample_seconds; // 0 before the first
} Visit;

typedef struct {
    RawSample raw[SAMPLES_KEPT];
    size_t count;
    double cycles;      // the median of those samples
    double busy_cycles; // the median of some that were taken on the same core while it was busy; or 0
    uint64_t dropped[DROP_COUNT]; // a visit adds to these, and never resets them
} KeptSamples;

// Notes what a visit has shown, so that later ones can be shorter.
void sampler_learn(const Calibration *calibration, const KeptSamples *kept, Visit *visit);
// False if the kernel misbehaved, or the visit yielded.
bool sampler_visit(const Executor *executor, SamplerState *sampling, const Visit *visit, KeptSamples *kept);
// Whether a visit that finds the core busy would wait.
bool sampler_may_wait(const SamplerState *sampling);
