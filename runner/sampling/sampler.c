// Takes the samples of one visit.
#include "sampling/sampler.h"

#include "sampling/reference.h"
#include "stats/stats.h"

#include <math.h>
#include <string.h>

// A long sample warms the kernel up by itself, and outlasts the primer's effect.
static const double LONG_SAMPLE_SECONDS = 500e-6;
static const double MIN_SETTLING_SECONDS = 1e-3, MAX_SETTLING_SECONDS = 6e-3, SETTLED_WITHIN = 0.005;
static const double MAX_PRIMING_SECONDS = 20e-3, PRIMED_WITHIN = 0.008;
static const double USUAL_WITHIN = 0.003;
static const double MOVE_AFTER_SECONDS = 2e-3, YIELD_AFTER_SECONDS = 20e-3; // without an accepted sample
// A core is clearly busy if the gate takes this many times its floor. Only short samples are spent on it.
static const double BUSY_GATE = 1.15, MAX_BUSY_SAMPLE_SECONDS = 2e-3;
enum {
    HISTORY = 128, // the most samples that a visit accepts on one core
    CALLS_WHILE_WAITING = 2,
    BUSY_SAMPLES = 15,
    WARMING_PASSES = 8,
    MAX_MULTIPLEXED = 20, // a visit drops this many multiplexed samples, and then accepts them
    SAMPLES_KEPT_WHEN_LONG = 3
};

// A visit in progress. It goes in rounds, each of which tries to take one sample.
typedef struct {
    const Executor *executor;
    SamplerState *sampling;
    const Visit *visit;
    KeptSamples *kept;
    double round_start, busy_since, last_progress; // times on the executor's clock
    double warming_seconds;                        // spent in the whole visit
    bool is_warm;                                  // the data has been warmed on this core
    double priming_seconds, settling_seconds;      // spent on rounds that were unprimed, and on accepted ones
    double sample_seconds;                         // of the shortest sample so far; 0 before the first
    ReferenceTicks previous;                       // the latest reading of the gate
    bool was_open;                                 // the gate was open at that reading
    int multiplexed;                               // samples so far
    double cycles[HISTORY];                        // of the samples accepted on this core
    size_t accepted;
    double busy_cycles[BUSY_SAMPLES]; // of samples that were taken on this core while it was busy
    size_t busy_count;
} Sampler;

bool sampler_may_wait(const SamplerState *sampling) {
    return patience_allows(&sampling->patience) && gate_has_opened(&sampling->gate, &sampling->calibration);
}

// Adds the round's duration to `total_seconds`, and returns that duration.
static double end_round(Sampler *sampler, double *total_seconds) {
    double now = sampler->executor->seconds(sampler->executor->context), spent = now - sampler->round_start;
    sampler->round_start = now;
    *total_seconds += spent;
    return spent;
}

static void discard_accepted(Sampler *sampler) {
    sampler->kept->dropped[DROP_SETTLING] += sampler->accepted;
    sampler->accepted = 0;
    sampler->settling_seconds = 0;
}

static bool needs_warming(const Visit *visit) {
    return !visit->call && !visit->cold && visit->data_bytes > LARGE_DATA_BYTES;
}

static bool awaits_warming(const Sampler *sampler) {
    return needs_warming(sampler->visit) && !sampler->is_warm;
}

// Counts the round as measuring, and returns its duration.
static double end_useful_round(Sampler *sampler) {
    double spent = end_round(sampler, &sampler->sampling->measuring_seconds);
    sampler->busy_since = sampler->last_progress = sampler->round_start;
    return spent;
}

// Calls the kernel for long enough to walk through its data twice at the speed of DRAM, or until a chase has
// been through it several times. False if the kernel misbehaved.
static bool warm_data(Sampler *sampler) {
    const Executor *executor = sampler->executor;
    const Visit *visit = sampler->visit;
    double end = executor->seconds(executor->context) +
                 fmin(MAX_WARMING_SECONDS, (double)visit->data_bytes * WARMING_SECONDS_PER_BYTE);
    uint64_t enough = visit->chase_trips ? WARMING_PASSES * visit->chase_trips : UINT64_MAX;
    for (uint64_t trips = 0; trips < enough && executor->seconds(executor->context) < end;
         trips += visit->iterations)
        if (!executor->call(executor->context, visit->iterations, &(RawSample){0}))
            return false;
    double spent = end_useful_round(sampler);
    sampler->warming_seconds += spent;
    sampler->settling_seconds += spent;
    sampler->is_warm = true;
    sampler->was_open = false;
    return true;
}

// Counts the round as waiting. It moves to another core if this one has been busy for longer than starting
// again would take. False if the kernel misbehaved, or the visit yields.
static bool drop_round(Sampler *sampler, Drop reason) {
    SamplerState *sampling = sampler->sampling;
    sampler->kept->dropped[reason]++;
    // Keep the data in use, or the program that shares the core would evict it during the wait.
    for (int i = 0;
         i < CALLS_WHILE_WAITING && sampler->is_warm && sampler->sample_seconds < LONG_SAMPLE_SECONDS; i++)
        if (!sampler->executor->call(sampler->executor->context, sampler->visit->iterations, &(RawSample){0}))
            return false;
    end_round(sampler, &sampling->patience.spent_seconds);
    double invested = 4 * sampler->sample_seconds + (sampler->is_warm ? 2 * sampler->warming_seconds : 0);
    sampling->yielded =
        sampling->may_yield && sampler->round_start - sampler->last_progress > YIELD_AFTER_SECONDS + invested;
    if (sampling->yielded || sampler->round_start - sampler->busy_since < MOVE_AFTER_SECONDS + invested)
        return !sampling->yielded;
    sampler->busy_since = sampler->round_start;
    if (!sampler->executor->move(sampler->executor->context))
        return true;
    discard_accepted(sampler); // the new core's caches and predictors know nothing of the kernel
    sampler->was_open = false;
    sampler->is_warm = false;
    sampler->busy_count = 0;
    return true;
}

// Whether a chain of adds confirms the reading's cycle time. A slow calibration chain makes the gate look
// fast, and slow chains come in clusters: a sibling thread that wakes every 20 µs can hit one chain after
// another and miss the gates between them.
static bool calibration_is_confirmed(const Sampler *sampler, ReferenceTicks reading) {
    enum { TRIES = 3 };
    const Calibration *calibration = &sampler->sampling->calibration;
    double ticks = INFINITY;
    for (int i = 0; i < TRIES; i++)
        ticks = fmin(ticks, (double)sampler->executor->time(sampler->executor->context, REFERENCE_ADD));
    double cycle_ticks = ticks / (double)reference_units(REFERENCE_ADD, reference_timer_of(calibration));
    return (double)reading.chain / (double)calibration->calibration_cycles <=
           cycle_ticks * (1 + CALIBRATION_TOLERANCE);
}

// Takes a reading, lets the gate learn from it, and returns whether the core is quiet. One open gate may be
// only a pause in the sibling thread's work, so the previous reading must have been open too.
static bool read_gate(Sampler *sampler, bool before, ReferenceTicks *reading) {
    SamplerState *sampling = sampler->sampling;
    *reading = sampler->executor->read(sampler->executor->context, before);
    if (gate_readings_agree(sampler->previous, *reading) &&
        (!gate_is_below_floor(&sampling->calibration, *reading) ||
         calibration_is_confirmed(sampler, *reading)))
        gate_learn(&sampling->gate, &sampling->calibration, *reading);
    bool open = gate_is_open(&sampling->calibration, *reading, GATE_SAMPLING_TOLERANCE);
    bool quiet = open && sampler->was_open;
    sampler->previous = *reading;
    sampler->was_open = open;
    return quiet;
}

// Whether the primer needs more time. A core such as Zen 3 throttles its front end in steps, according to the
// work of the last few milliseconds. The primer lifts the throttle, and the tight loop at its end shows
// whether it has succeeded.
static bool still_priming(Sampler *sampler, const Sample *sample) {
    SamplerState *sampling = sampler->sampling;
    double cycles = (double)sample->primer / (double)sample->before.chain *
                    (double)sampling->calibration.calibration_cycles;
    double primed = (double)sampling->calibration.primer_trips * sampling->primed_cycles;
    if (!sample->primer || cycles <= primed * (1 + PRIMED_WITHIN)) {
        sampling->primer_proven |= sample->primer != 0;
        return false;
    }
    if (sampler->priming_seconds < MAX_PRIMING_SECONDS * (sampling->primer_proven ? 1 : 5))
        return true;
    if (!sampling->primer_proven) // this core never reaches the target, so stop priming
        sampling->primed_cycles = 0;
    return false;
}

static bool take_sample(Sampler *sampler, RawSample *raw) {
    const Executor *executor = sampler->executor;
    const Visit *visit = sampler->visit;
    uint64_t untimed_calls = 0;
    if (visit->call)
        untimed_calls = visit->call - 1;
    else if (!visit->cold && sampler->sample_seconds < LONG_SAMPLE_SECONDS)
        untimed_calls = 1; // to warm the kernel up
    for (uint64_t i = 0; i < untimed_calls; i++)
        if (!executor->call(executor->context, visit->iterations, &(RawSample){0}))
            return false;
    if (!executor->call(executor->context, visit->iterations, raw))
        return false;
    raw->sample.iterations = visit->iterations;
    double seconds = (double)raw->sample.ticks / sampler->sampling->calibration.ticks_per_second;
    sampler->sample_seconds = sampler->sample_seconds > 0 ? fmin(seconds, sampler->sample_seconds) : seconds;
    return true;
}

static bool is_clearly_busy(const Calibration *calibration, ReferenceTicks reading) {
    return gate_cycles(calibration, reading) > BUSY_GATE * calibration->gate_floor_cycles;
}

// Uses a round of waiting to see what the busy core does to the kernel. False if the kernel misbehaved.
static bool try_busy_sample(Sampler *sampler, RawSample *raw) {
    const Calibration *calibration = &sampler->sampling->calibration;
    const Visit *visit = sampler->visit;
    if (visit->call || visit->cold || awaits_warming(sampler) || sampler->busy_count == BUSY_SAMPLES ||
        visit->sample_seconds == 0 || visit->sample_seconds > MAX_BUSY_SAMPLE_SECONDS ||
        !is_clearly_busy(calibration, raw->sample.before))
        return true;
    if (!take_sample(sampler, raw))
        return false;
    read_gate(sampler, false, &raw->sample.after);
    sampler->executor->measure_overhead(sampler->executor->context, raw);
    if (is_clearly_busy(calibration, raw->sample.after) &&
        gate_clock_held(raw->sample.before, raw->sample.after))
        sampler->busy_cycles[sampler->busy_count++] = sample_cycles(&raw->sample, calibration);
    return true;
}

// The median of the SAMPLES_KEPT accepted samples before index `end`. `scatter` receives their range without
// the highest and the lowest.
static double median_before(const Sampler *sampler, size_t end, double *scatter) {
    double window[SAMPLES_KEPT];
    memcpy(window, sampler->cycles + end - SAMPLES_KEPT, sizeof window);
    double median = stats_median(window, SAMPLES_KEPT);
    *scatter = window[SAMPLES_KEPT - 2] - window[1];
    return median;
}

static bool is_at_usual_speed(const Sampler *sampler) {
    const Visit *visit = sampler->visit;
    double scatter;
    if (visit->varies || visit->usual_cycles == 0 || sampler->accepted < SAMPLES_KEPT)
        return false;
    double latest = median_before(sampler, sampler->accepted, &scatter);
    return fmax(fabs(latest - visit->usual_cycles), scatter) <= USUAL_WITHIN * visit->usual_cycles;
}

// A kernel has settled when its latest samples agree with those from halfway back, within 0.5% or within
// their own scatter, or else with the speed at which all its earlier visits settled. A visit also ends when
// its time or its room for samples runs out.
static bool has_settled(const Sampler *sampler) {
    size_t count = sampler->accepted;
    if (sampler->visit->call || count == HISTORY || is_at_usual_speed(sampler))
        return true;
    if (sampler->settling_seconds >= MAX_SETTLING_SECONDS)
        return count >= (sampler->sample_seconds < VERY_LONG_SAMPLE_SECONDS ? SAMPLES_KEPT + 1
                                                                            : SAMPLES_KEPT_WHEN_LONG);
    if (count < (size_t)2 * SAMPLES_KEPT || sampler->settling_seconds < MIN_SETTLING_SECONDS)
        return false;
    double scatter, earlier_scatter, latest = median_before(sampler, count, &scatter);
    double earlier = median_before(sampler, count / 2, &earlier_scatter);
    return fabs(latest - earlier) <= fmax(SETTLED_WITHIN * fabs(latest), fmin(scatter, earlier_scatter));
}

static void accept_sample(Sampler *sampler, RawSample *raw) {
    KeptSamples *kept = sampler->kept;
    sampler->executor->measure_overhead(sampler->executor->context, raw);
    if (!sampler->accepted)
        kept->count = 0;
    if (kept->count == SAMPLES_KEPT) {
        kept->count--;
        memmove(kept->raw, kept->raw + 1, kept->count * sizeof(RawSample));
    }
    if (kept->count <
        SAMPLES_KEPT) // else a stray kernel has written the count, which the supervisor will see
        kept->raw[kept->count++] = *raw;
    sampler->cycles[sampler->accepted++] = sample_cycles(&raw->sample, &sampler->sampling->calibration);
    sampler->settling_seconds += end_useful_round(sampler);
}

// Why the sample should be dropped, or DROP_COUNT to keep it.
static Drop drop_reason(Sampler *sampler, const RawSample *raw, bool quiet) {
    sampler->multiplexed += raw->multiplexed;
    if (raw->multiplexed && sampler->multiplexed <= MAX_MULTIPLEXED)
        return DROP_MULTIPLEXED;
    if (!sampler_may_wait(sampler->sampling))
        return DROP_COUNT;
    if (!quiet && !sampler->visit->ungated)
        return DROP_BUSY;
    if (!gate_clock_held(raw->sample.before, raw->sample.after))
        return DROP_CLOCK;
    return raw->preempted ? DROP_PREEMPTED : DROP_COUNT;
}

typedef enum { ROUND_AGAIN, ROUND_DONE, ROUND_STOPPED } RoundResult;

static RoundResult run_round(Sampler *sampler) {
    const Executor *executor = sampler->executor;
    SamplerState *sampling = sampler->sampling;
    RawSample raw = {0};
    if (sampling->primed_cycles > 0 && sampler->sample_seconds < LONG_SAMPLE_SECONDS)
        raw.sample.primer = executor->prime(executor->context);
    if (!sampler->was_open) // it takes two open readings, and a second now is cheaper than another round
        read_gate(sampler, true, &raw.sample.before);
    bool quiet = read_gate(sampler, true, &raw.sample.before);
    if (!quiet && !sampler->visit->ungated && sampler_may_wait(sampling))
        return try_busy_sample(sampler, &raw) && drop_round(sampler, DROP_BUSY) ? ROUND_AGAIN : ROUND_STOPPED;
    if (awaits_warming(sampler))
        return warm_data(sampler) ? ROUND_AGAIN : ROUND_STOPPED;
    if (quiet && still_priming(sampler, &raw.sample)) {
        sampler->kept->dropped[DROP_PRIMING]++;
        sampler->priming_seconds += end_useful_round(sampler);
        return ROUND_AGAIN;
    }
    if (!take_sample(sampler, &raw))
        return ROUND_STOPPED;
    quiet = read_gate(sampler, false, &raw.sample.after);
    Drop reason = drop_reason(sampler, &raw, quiet);
    if (reason != DROP_COUNT) {
        if (!drop_round(sampler, reason))
            return ROUND_STOPPED;
        // A numbered call can be repeated only after loading the kernel again.
        return !sampler->visit->call || executor->reload(executor->context) ? ROUND_AGAIN : ROUND_STOPPED;
    }
    accept_sample(sampler, &raw);
    return has_settled(sampler) ? ROUND_DONE : ROUND_AGAIN;
}

bool sampler_visit(const Executor *executor, SamplerState *sampling, const Visit *visit, KeptSamples *kept) {
    Sampler sampler = {.executor = executor, .sampling = sampling, .visit = visit, .kept = kept};
    sampler.round_start = sampler.busy_since = sampler.last_progress = executor->seconds(executor->context);
    RoundResult result = ROUND_AGAIN;
    while (result == ROUND_AGAIN)
        result = run_round(&sampler);
    if (result != ROUND_DONE)
        return false;
    size_t count = sampler.accepted < SAMPLES_KEPT ? sampler.accepted : SAMPLES_KEPT;
    kept->dropped[DROP_SETTLING] += sampler.accepted - count;
    kept->cycles = stats_median(sampler.cycles + sampler.accepted - count, count);
    bool compares =
        sampler.busy_count >= SAMPLES_KEPT && gate_passes(&sampling->calibration, &kept->raw->sample);
    kept->busy_cycles = compares ? stats_median(sampler.busy_cycles, sampler.busy_count) : 0;
    return true;
}

void sampler_learn(const Calibration *calibration, const KeptSamples *kept, Visit *visit) {
    visit->sample_seconds = (double)kept->raw->sample.ticks / calibration->ticks_per_second;
    if (visit->usual_cycles == 0)
        visit->usual_cycles = kept->cycles;
    visit->varies |= fabs(kept->cycles / visit->usual_cycles - 1) > 2 * SETTLED_WITHIN;
}
