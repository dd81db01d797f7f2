// Derives each point's estimates from its raw samples. A sample is quiet if the gate (sampling/gate.h) shows
// that no other thread shared the core.
#include "analysis/summary.h"

#include "base/text.h"
#include "records/listing.h"
#include "sampling/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double MAX_RESOLUTION = 0.1; // as a share of the value; a coarser one gets a note
enum { ENOUGH_QUIET_REPETITIONS = 5 };

typedef struct {
    Arena *arena;
    const RunQuality *quality;
    Point *point;
    double *values; // scratch space, with room for two values for each of the point's samples
} Deriver;

typedef struct {
    const char *name;
    Origin origin;
    const Counter *counter; // NULL for the two metrics of time
} Metric;

// Whether the sample has a value for the metric. Time is taken from pass 0 alone.
static bool measures(const Sample *sample, const Metric *metric) {
    return metric->counter ? sample->pass == metric->counter->pass && sample->counts : sample->pass == 0;
}

static double value_of(const Deriver *deriver, const Metric *metric, const Sample *sample) {
    const Calibration *calibration = &deriver->quality->calibration;
    double units = deriver->point->per;
    if (metric->origin == ORIGIN_CALIBRATED)
        return sample_cycles(sample, calibration) / units;
    units *= (double)sample->iterations;
    if (!metric->counter)
        return sample_net_ticks(sample) / calibration->ticks_per_second * 1e9 / units;
    const Count *count = &sample->counts[metric->counter->slot];
    return ((double)count->value - (double)count->overhead) / units;
}

// The least difference that the sample can show, in the metric's unit. Reading the clock overlaps the start
// and end of the kernel by an unknown part of its own cost, and the clock advances in whole ticks.
static double resolution_of(const Deriver *deriver, const Metric *metric, const Sample *sample) {
    Sample shortest = *sample;
    shortest.ticks = sample->overhead_ticks + sample->overhead_ticks / 2 + 1;
    Metric clock_metric = {.origin = metric->origin == ORIGIN_TIMED ? ORIGIN_TIMED : ORIGIN_CALIBRATED};
    double clock_resolution = value_of(deriver, &clock_metric, &shortest);
    if (!metric->counter || deriver->quality->calibration.format_1)
        return clock_resolution;
    // Reading a counter overlaps the kernel in the same way, and takes far longer.
    double overlap = (double)sample->counts[metric->counter->slot].overhead / 2;
    return fmax(clock_resolution, overlap / (double)sample->iterations / deriver->point->per);
}

// The repetitions of a point that are used for one metric. Their samples' values are in Deriver.values, one
// repetition after another, and sorted within each.
typedef struct {
    double medians[MAX_REPETITIONS], means[MAX_REPETITIONS];
    size_t sizes[MAX_REPETITIONS]; // how many values each repetition has
    size_t count, value_count;
    size_t measured;   // how many repetitions have the metric, whether they are used or not
    double resolution; // in the metric's unit
} Repetitions;

typedef enum { SAMPLES_QUIET, SAMPLES_UNGATED, SAMPLES_ALL } SampleChoice;

static bool is_chosen(const Calibration *calibration, const Sample *sample, SampleChoice choice) {
    return choice == SAMPLES_QUIET ? gate_passes(calibration, sample)
                                   : choice == SAMPLES_ALL || gate_clock_held(sample->before, sample->after);
}

// A repetition is used only if most of its samples are chosen, and then only those samples count.
static void gather_repetitions(const Deriver *deriver, const Metric *metric, SampleChoice choice,
                               Repetitions *repetitions) {
    const Point *point = deriver->point;
    repetitions->count = repetitions->measured = repetitions->value_count = 0;
    repetitions->resolution = INFINITY;
    for (size_t at = 0; at < point->sample_count && repetitions->count < MAX_REPETITIONS;) {
        double *values = deriver->values + repetitions->value_count;
        size_t measured = 0, used = 0;
        for (uint32_t repetition = point->samples[at].repetition;
             at < point->sample_count && point->samples[at].repetition == repetition; at++) {
            const Sample *sample = &point->samples[at];
            if (!measures(sample, metric))
                continue;
            measured++;
            if (!is_chosen(&deriver->quality->calibration, sample, choice))
                continue;
            values[used++] = value_of(deriver, metric, sample);
            repetitions->resolution = fmin(repetitions->resolution, resolution_of(deriver, metric, sample));
        }
        repetitions->measured += measured > 0;
        if (2 * used > measured) {
            repetitions->sizes[repetitions->count] = used;
            repetitions->medians[repetitions->count++] = stats_median(values, used);
            repetitions->value_count += used;
        }
    }
}

// The neighbour may have changed since the gate was waived, and may affect a counter more than the time. So
// the busy repetitions are added to the quiet ones only if they leave the metric's median nearly as it is.
static bool add_busy_repetitions(const Deriver *deriver, const Metric *metric, Repetitions *repetitions) {
    size_t quiet = repetitions->count;
    if (!deriver->point->waiver || !quiet || quiet == repetitions->measured)
        return false;
    double before = stats_median(repetitions->medians, quiet), sorted[MAX_REPETITIONS];
    gather_repetitions(deriver, metric, SAMPLES_UNGATED, repetitions);
    memcpy(sorted, repetitions->medians, repetitions->count * sizeof *sorted);
    double allowed = fmax(2 * gate_waiver_allowance(deriver->point->waiver), deriver->point->waiver->scatter);
    if (fabs(stats_median(sorted, repetitions->count) - before) <= allowed * fabs(before))
        return true;
    gather_repetitions(deriver, metric, SAMPLES_QUIET, repetitions);
    return false;
}

// A sample that is slower than the rest of its repetition, and than 95% of all samples, is taken to have met
// an interrupt, and is lowered to the greater of those two. A slow speed that recurs, in the same repetition
// or in others, is the kernel's own, and counts in full.
static void compute_means(const Deriver *deriver, Repetitions *repetitions) {
    double *values = deriver->values, *sorted = values + repetitions->value_count;
    memcpy(sorted, values, repetitions->value_count * sizeof *values);
    stats_sort(sorted, repetitions->value_count);
    double percentile_95 = sorted[(repetitions->value_count - 1) * 19 / 20];
    for (size_t i = 0; i < repetitions->count; i++) {
        size_t size = repetitions->sizes[i];
        double excess = size > 1 ? fmax(0, values[size - 1] - fmax(percentile_95, values[size - 2])) : 0;
        repetitions->means[i] = stats_mean(values, size) - excess / (double)size;
        values += size;
    }
}

// Names the check that most of the point's samples failed, with its readings.
static const char *why_noisy(const Deriver *deriver, size_t quiet, size_t measured) {
    const Calibration *calibration = &deriver->quality->calibration;
    const Point *point = deriver->point;
    double *rates = deriver->values, quiet_rate = gate_quiet_rate(calibration);
    size_t gate_failures = 0, clock_failures = 0;
    for (const Sample *sample = point->samples; sample < point->samples + point->sample_count; sample++) {
        if (!gate_clock_held(sample->before, sample->after))
            clock_failures++;
        else if (!gate_passes(calibration, sample))
            rates[gate_failures++] =
                (double)calibration->gate_slots /
                fmax(gate_cycles(calibration, sample->before), gate_cycles(calibration, sample->after));
    }
    if (quiet_rate == 0)
        return "no quiet level of this core was found, so nothing shows that it was quiet";
    const char *cause = "the calibrations around most other samples disagreed";
    if (gate_failures && gate_failures >= clock_failures)
        cause =
            arena_format(deriver->arena, "in the others the gate ran %.2f NOPs a cycle, for %.2f when quiet",
                         stats_median(rates, gate_failures), quiet_rate);
    return arena_format(deriver->arena, "the core was quiet in %zu of %zu repetitions; %s", quiet, measured,
                        cause);
}

// Why the run's controls make this point noisy, or NULL.
static const char *run_noisy_note(const Deriver *deriver) {
    const RunQuality *quality = deriver->quality;
    if (!quality->noisy_note && quality->vector_noisy_note && listing_uses_vectors(&deriver->point->listing))
        return quality->vector_noisy_note;
    return quality->noisy_note;
}

static void add_note(Arena *arena, Estimate *estimate, const char *note) {
    if (note)
        estimate->note = estimate->note ? arena_format(arena, "%s; %s", estimate->note, note) : note;
}

// Adds a note that calls for action, which also goes into the point's advice.
static void advise(const Deriver *deriver, Estimate *estimate, const char *note) {
    Point *point = deriver->point;
    add_note(deriver->arena, estimate, note);
    if (note && !(point->advice && strstr(point->advice, note)))
        point->advice = point->advice ? arena_format(deriver->arena, "%s; %s", point->advice, note) : note;
}

// Whether the metric is a count that came out the same in every repetition. A shared core changes times, but
// such a count can still be trusted.
static bool is_exact(const Metric *metric, const Repetitions *repetitions) {
    for (size_t i = 1; i < repetitions->count; i++)
        if (fabs(repetitions->medians[i] - repetitions->medians[0]) > 1e-4 * fabs(repetitions->medians[0]))
            return false;
    return metric->counter && !text_equal(metric->name, "cycles") && repetitions->count > 1;
}

static void estimate_from_samples(const Deriver *deriver, const Metric *metric, Estimate *estimate) {
    const RunQuality *quality = deriver->quality;
    Arena *arena = deriver->arena;
    Repetitions repetitions;
    gather_repetitions(deriver, metric, SAMPLES_QUIET, &repetitions);
    bool ungated = add_busy_repetitions(deriver, metric, &repetitions);
    size_t quiet = repetitions.count, measured = repetitions.measured;
    if (!measured) {
        estimate->status = STATUS_UNAVAILABLE;
        advise(deriver, estimate,
               "its counters were multiplexed or refused in every sample; stop other profilers");
        return;
    }
    bool noisy = quiet < measured && (quiet < ENOUGH_QUIET_REPETITIONS || 2 * quiet < measured);
    const char *run_note = run_noisy_note(deriver);
    const char *own_note = noisy ? why_noisy(deriver, quiet, measured) : NULL;
    if (noisy)
        gather_repetitions(deriver, metric, SAMPLES_ALL, &repetitions);
    if ((noisy || run_note) && !is_exact(metric, &repetitions)) {
        estimate->status = STATUS_NOISY;
        estimate->note = run_note ? run_note : own_note;
    }
    compute_means(deriver, &repetitions);
    estimate->medians = arena_copy(arena, repetitions.medians, repetitions.count * sizeof(double));
    estimate->count = repetitions.count;
    bool is_time = !metric->counter || text_equal(metric->name, "cycles");
    estimate->resolution = is_time ? repetitions.resolution : 0;
    estimate->min_error = metric->origin == ORIGIN_CALIBRATED ? quality->calibration_error : 0;
    // A count near zero may vary by many times its value and still be steady, so its differences are measured
    // against at least one event an iteration.
    Scatter scatter = {.samples = deriver->values,
                       .sample_count = repetitions.value_count,
                       .min_scale = is_time ? 0 : 1 / deriver->point->per,
                       .means = repetitions.means,
                       .format_1 = quality->calibration.format_1};
    estimate_summarise(arena, estimate, &scatter);
    if (estimate->resolution > MAX_RESOLUTION * fabs(estimate->value))
        advise(deriver, estimate,
               "a sample is too short for the clock; give it more iterations, and raise the loop's own bound "
               "with them if it has one");
    if (metric->counter && !metric->counter->proven && estimate->value == 0)
        add_note(arena, estimate, "this event was never seen to count here");
    if (ungated)
        add_note(arena, estimate,
                 arena_format(
                     arena,
                     "some repetitions had a busy core, which was seen to change the time by %.2g%% at most",
                     100 * deriver->point->waiver->effect));
    if (metric->counter && deriver->point->threads > 1)
        add_note(arena, estimate, "counted on thread 0");
    advise(deriver, estimate, deriver->point->metric_note);
    if (deriver->point->generated)
        add_note(arena, estimate, generated_remark(arena, deriver->point->generated));
}

static Estimate *add_estimate(Point *point, const char *name, Origin origin) {
    Estimate *estimate = &point->estimates[point->estimate_count++];
    *estimate = (Estimate){.name = name, .origin = origin, .value = NAN, .low = NAN, .high = NAN};
    return estimate;
}

static void derive_metric(const Deriver *deriver, Metric metric) {
    Point *point = deriver->point;
    Estimate *estimate = add_estimate(point, metric.name, metric.origin);
    if (point->status >= STATUS_SKIPPED) {
        estimate->status = point->status;
        estimate->note = point->note;
    } else if (metric.counter && metric.counter->unavailable) {
        estimate->status = STATUS_UNAVAILABLE;
        estimate->note = metric.counter->unavailable;
    } else {
        estimate_from_samples(deriver, &metric, estimate);
    }
}

// Adds a note if counted and calibrated cycles disagree. They measure different things, which matters for
// kernels that make system calls or have threads.
static void compare_cycles(const Deriver *deriver) {
    Arena *arena = deriver->arena;
    const Point *point = deriver->point;
    static const double DISAGREEMENT = 0.05;
    Estimate *counted = (Estimate *)point_estimate(point, "cycles", ORIGIN_COUNTED);
    Estimate *calibrated = (Estimate *)point_estimate(point, "cycles", ORIGIN_CALIBRATED);
    if (!counted || counted->status >= STATUS_NOISY || calibrated->status >= STATUS_NOISY ||
        (counted->low <= calibrated->high && calibrated->low <= counted->high) ||
        fabs(calibrated->value - counted->value) <= DISAGREEMENT * fabs(counted->value))
        return;
    const char *note =
        arena_format(arena,
                     "counted cycles (%.4g) are thread 0's in user mode; calibrated ones (%.4g) "
                     "include the system's time and the slowest thread",
                     counted->value, calibrated->value);
    advise(deriver, counted, note);
    advise(deriver, calibrated, note);
}

// A count includes what a call does only once, and the odd interrupt, so small differences are expected.
static void compare_with_count(const Deriver *deriver, Estimate *traced) {
    static const double SHARE = 0.02, EVENTS = 0.02;
    Estimate *counted = (Estimate *)point_estimate(deriver->point, traced->name, ORIGIN_COUNTED);
    if (!counted || counted->status >= STATUS_SKIPPED || traced->status >= STATUS_SKIPPED)
        return;
    double gap = fmax(traced->low - fmax(counted->high, counted->value),
                      fmin(counted->low, counted->value) - traced->high);
    if (gap <= SHARE * traced->value + EVENTS / deriver->point->per)
        return;
    const char *note = arena_format(deriver->arena,
                                    "counted %s (%.4g) and traced ones (%.4g) disagree, so either the path "
                                    "differs between calls or the counter is wrong",
                                    traced->name, counted->value, traced->value);
    advise(deriver, counted, note);
    advise(deriver, traced, note);
}

static Estimate *add_ranged(Point *point, const RangedValue *ranged, Origin origin) {
    Estimate *estimate = add_estimate(point, ranged->metric, origin);
    estimate->status = isnan(ranged->value) ? STATUS_UNAVAILABLE : STATUS_OK;
    estimate->is_range = ranged->low != ranged->high;
    estimate->value = ranged->value;
    estimate->low = ranged->low;
    estimate->high = ranged->high;
    estimate->note = ranged->note;
    return estimate;
}

// A traced value has a range only if the path varies, and the whole call could not be traced.
static void add_traced(const Deriver *deriver, const RangedValue *traced) {
    Estimate *estimate = add_ranged(deriver->point, traced, ORIGIN_TRACED);
    if (estimate->low < estimate->high)
        estimate->status = STATUS_UNSTABLE;
    compare_with_count(deriver, estimate);
}

static void derive_point(Deriver *deriver, const Measurement *measurement) {
    Point *point = deriver->point;
    const Counter *counter = measurement->counters, *end = counter + measurement->counter_count;
    enum { TIME_METRICS = 2 }; // calibrated cycles and ns
    point->estimates = NEW(deriver->arena, Estimate,
                           TIME_METRICS + measurement->counter_count + point->traced_count +
                               point->probed_count + point->modelled_count);
    point->estimate_count = 0;
    point->advice = NULL;
    if (counter < end && text_equal(counter->name, "cycles"))
        derive_metric(deriver, (Metric){"cycles", ORIGIN_COUNTED, counter++});
    derive_metric(deriver, (Metric){"cycles", ORIGIN_CALIBRATED, NULL});
    derive_metric(deriver, (Metric){"ns", ORIGIN_TIMED, NULL});
    for (; counter < end; counter++)
        derive_metric(deriver, (Metric){counter->name, ORIGIN_COUNTED, counter});
    for (size_t i = 0; i < point->traced_count; i++)
        add_traced(deriver, &point->traced[i]);
    for (size_t i = 0; i < point->probed_count; i++)
        add_ranged(point, &point->probed[i], ORIGIN_PROBED);
    for (const Modelled *modelled = point->modelled; modelled < point->modelled + point->modelled_count;
         modelled++) {
        if (*modelled->model) // the figure is for another CPU
            continue;
        Estimate *estimate = add_estimate(point, modelled->metric, ORIGIN_MODELLED);
        estimate->value = modelled->value;
        estimate->status = isnan(modelled->value) ? STATUS_UNAVAILABLE : STATUS_OK;
        estimate->note = modelled->note;
    }
    compare_cycles(deriver);
    const Estimate *cycles = point_estimate(point, "cycles", ORIGIN_COUNT);
    Estimate *ns = (Estimate *)point_estimate(point, "ns", ORIGIN_TIMED);
    if (ns->status == STATUS_UNSTABLE && cycles->status == STATUS_OK)
        add_note(deriver->arena, ns, "the clock's speed varied");
    point->status = cycles->status;
    point->note = cycles->note;
}

void summary_derive(Arena *arena, const RunQuality *quality, Measurement *measurement) {
    Deriver deriver = {.arena = arena, .quality = quality};
    for (size_t i = 0; i < measurement->point_count; i++) {
        deriver.point = &measurement->points[i];
        deriver.values = memory_resize(deriver.values, 2 * deriver.point->sample_count * sizeof(double));
        derive_point(&deriver, measurement);
    }
    free(deriver.values);
}
