// The 95% interval of any function of estimates.
//
// A bootstrap of a few repetitions gives too narrow an interval. So each estimate's resampled mean is
// stretched about its value until it spreads as widely as the estimate's own interval, which uses Student's
// t.
//
// The points of one repetition are measured by the same process at nearly the same time, so they may have a
// common error that does not average out. Half of the resamples therefore pick the same repetitions for every
// point, the other half pick them for each point separately, and the wider of the two intervals is used.
//
// An estimate that is a range is not resampled. It is set to whichever of its ends widens the interval.
//
// No time or count is resampled to below zero, and a function that keeps its sign in every resample keeps it
// in its interval. A quotient whose denominator may be zero can be anything, and gets neither interval nor
// value.
#include "stats/interval.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/random.h"
#include "stats/pole.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static const double Z_95 = 1.959964;

// Trying the ends of a range costs two evaluations. A function that reads more ranges than this gets no
// interval.
enum { MAX_RANGES = 256 };

// An estimate that the function reads.
typedef struct {
    Estimate estimate;
    uint64_t seed;      // shared by a point's metrics, so that they are resampled alike
    double *deviations; // winsorised, centred and stretched; NULL until the first resample
    // The ends of a range are -1 for low and 1 for high.
    int raising_end; // the one that gives the greater result
    int current_end; // the one that reader_value gives now; 0 for the value itself
} Input;

struct EstimateReader {
    Arena arena;
    Map inputs;
    Input **ranges;
    size_t range_count;
    uint64_t resample; // its number; 0 while nothing is resampled
    bool together;     // every point gets the same repetitions
    double reach;      // how far inputs move from their values to the resample or range's end; usually 1
    bool read_zero;    // an input has moved to 0 in this evaluation
    bool first;        // only the first evaluation adds to the outcome
    bool will_resample;
    size_t reads;
    const Estimate *drifting; // of those read that can drift, the one that can drift most; or NULL
    bool spans_runs;          // they are not all from one run
    Outcome outcome;
    const char *worst_note; // describes the estimate with the worst status
    Buffer notes;
};

bool reader_is_first(const EstimateReader *reader) {
    return reader->first;
}

static void add_note(EstimateReader *reader, const char *note) {
    buffer_separate(&reader->notes, "; ");
    buffer_text(&reader->notes, note);
}

void reader_note(EstimateReader *reader, const char *note) {
    if (reader->first && !(reader->notes.bytes && strstr(reader->notes.bytes, note)))
        add_note(reader, note);
}

bool reader_will_resample(const EstimateReader *reader) {
    return reader->will_resample;
}

void reader_doubt(EstimateReader *reader, const char *reason) {
    reader->outcome.doubted |= reader->first;
    reader_note(reader, reason);
}

void reader_touch(EstimateReader *reader, const Estimate *estimate, const char *point) {
    if (reader->first && estimate->status > reader->outcome.status) {
        reader->outcome.status = estimate->status;
        reader->outcome.reason = estimate->note;
        reader->worst_note = arena_format(&reader->arena, "%s of %s is %s%s%s", estimate->name, point,
                                          status_names[estimate->status], estimate->note ? ": " : "",
                                          estimate->note ? estimate->note : "");
    }
}

static void track_runs(EstimateReader *reader, const Estimate *estimate) {
    if (!(estimate->drift > 0))
        return;
    reader->spans_runs |= reader->drifting && reader->drifting->run != estimate->run;
    if (!reader->drifting || estimate->drift > reader->drifting->drift)
        reader->drifting = estimate;
}

// Drift may be common to the points of a run, or particular to each. The two halves of the resamples assume
// one each. Two runs share the drift between them, so that a quotient of theirs gains the whole of it.
static double drift_of(const EstimateReader *reader, const Estimate *estimate, Random *own) {
    Random of_run = {hash_number(hash_number(HASH_START, estimate->run), reader->resample)};
    return estimate->value * estimate->drift / M_SQRT2 / Z_95 *
           random_normal(reader->together ? &of_run : own);
}

static Input *find_input(EstimateReader *reader, const Estimate *estimate, size_t skipped,
                         const char *point) {
    void **slot = map_slot(&reader->arena, &reader->inputs, (uintptr_t)estimate + (skipped != 0));
    if (*slot)
        return *slot;
    Input *input = *slot = NEW(&reader->arena, Input, 1);
    input->estimate = estimate_from_rest(estimate, skipped);
    input->seed = hash_text(HASH_START, point);
    if (reader->first) {
        track_runs(reader, &input->estimate);
        reader->outcome.origins |= 1U << estimate->origin;
        if (input->estimate.count && input->estimate.count < reader->outcome.min_repetitions)
            reader->outcome.min_repetitions = input->estimate.count;
        if (estimate->is_range)
            *PUSH(&reader->arena, reader->ranges, reader->range_count) = input;
    }
    return input;
}

static double *stretched_deviations(Arena *arena, const Estimate *estimate) {
    double *deviations = NEW(arena, double, estimate->count), count = (double)estimate->count;
    double mean = 0, squares = 0;
    estimate_winsorise(estimate, deviations);
    for (size_t i = 0; i < estimate->count; i++)
        mean += deviations[i] / count;
    for (size_t i = 0; i < estimate->count; i++)
        squares += (deviations[i] - mean) * (deviations[i] - mean);
    double stretch = squares > 0 ? estimate->half_width / Z_95 / (sqrt(squares) / count) : 0;
    for (size_t i = 0; i < estimate->count; i++)
        deviations[i] = (deviations[i] - mean) * stretch;
    return deviations;
}

// The calibration's error may be particular to one point or common to all of them, so one of each is drawn.
static double resampled(EstimateReader *reader, Input *input) {
    const Estimate *estimate = &input->estimate;
    Random own = {hash_number(input->seed, reader->resample)}, common = {reader->resample};
    if (!input->deviations)
        input->deviations = stretched_deviations(&reader->arena, estimate);
    double deviation = 0, count = (double)estimate->count;
    Random picks = {reader->together ? random_next(&common) : random_next(&own)};
    for (size_t i = 0; i < estimate->count; i++)
        deviation += input->deviations[(size_t)(random_uniform(&picks) * count)] / count;
    if (estimate->min_error > 0)
        deviation +=
            estimate->value * estimate->min_error / Z_95 * (random_normal(&own) + random_normal(&common));
    deviation += estimate->resolution / Z_95 * random_normal(&own);
    if (reader->spans_runs)
        deviation += drift_of(reader, estimate, &own);
    return estimate->low > 0 ? stats_positive_minus(estimate->value, -deviation)
                             : fmax(0, estimate->value + deviation);
}

static double moved_value(EstimateReader *reader, Input *input) {
    const Estimate *estimate = &input->estimate;
    if (!estimate->is_range)
        return reader->resample && estimate->count > 1 ? resampled(reader, input) : estimate->value;
    if (!input->current_end)
        return estimate->value;
    return input->current_end > 0 ? estimate->high : estimate->low;
}

double reader_value(EstimateReader *reader, const Estimate *estimate, size_t skipped, const char *point) {
    reader_touch(reader, estimate, point);
    if (estimate->status >= STATUS_SKIPPED)
        return NAN;
    Input *input = find_input(reader, estimate, skipped, point);
    reader->reads++;
    double value = input->estimate.value, moved = moved_value(reader, input);
    reader->read_zero |= moved == 0 && value != 0;
    return reader->reach == 1 ? moved : value + reader->reach * (moved - value);
}

void reader_depend(EstimateReader *reader, const Estimate *estimate, const char *point) {
    reader_touch(reader, estimate, point);
    if (estimate->status < STATUS_SKIPPED)
        find_input(reader, estimate, 0, point);
}

// The item for the current evaluation, or an empty one that it may take, or NULL. The search for a pole
// halves the reach again and again, and seldom more often than REACH_STEPS allows for.
static SharedValue *find_shared(const EstimateReader *reader, SharedValue *kept, size_t count) {
    enum { REACH_STEPS = 128, MAX_PROBES = 16 };
    double steps = reader->reach * REACH_STEPS;
    if (!count || reader->spans_runs || reader->resample > UINT16_MAX || steps != floor(steps))
        return NULL;
    size_t start =
        2 * reader->resample + (reader->reach == 1 ? 0 : hash_number(HASH_START, (uint64_t)steps) % count);
    for (size_t i = 0; i < MAX_PROBES; i++) {
        SharedValue *item = &kept[(start + i) % count];
        if (!item->reads)
            *item = (SharedValue){.resample = (uint16_t)reader->resample, .steps = (uint8_t)steps};
        if (item->resample == reader->resample && item->steps == steps)
            return item;
    }
    return NULL;
}

// An estimate's value in an evaluation depends only on the resample's number and on the reach, so it is the
// same for every reader but one that adds drift.
double reader_shared_value(EstimateReader *reader, SharedValue *kept, size_t count, SharedFormula *formula,
                           const void *context) {
    SharedValue *shared = find_shared(reader, kept, count);
    if (!shared)
        return formula(context, reader);
    size_t reads = reader->reads;
    bool read_zero = reader->read_zero;
    if (!shared->reads) {
        reader->read_zero = false;
        shared->value = formula(context, reader);
        shared->reads = (uint32_t)(reader->reads - reads);
        shared->read_zero = reader->read_zero;
    }
    reader->reads = reads + shared->reads;
    reader->read_zero = read_zero || shared->read_zero;
    return shared->value;
}

double reader_sample_mean(EstimateReader *reader, const double *values, size_t count, double min_half_width) {
    double mean = stats_mean(values, count), squares = 0;
    if (reader->first && count < reader->outcome.min_repetitions)
        reader->outcome.min_repetitions = count;
    if (!reader->resample || count < 2)
        return mean;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double half_width = hypot(stats_half_width(squares, count), min_half_width);
    Random random = {hash_number(hash_number(HASH_START, reader->resample), reader->reads)};
    return mean + half_width / Z_95 * random_normal(&random);
}

typedef struct {
    Formula *formula;
    void *context;
    EstimateReader reader;
    double value; // on the measured values
    bool divides_by_zero;
    Error *error;
} Evaluation;

// The function may fail on resampled values although it worked on the measured ones. The NAN then leaves the
// outcome without an interval.
static double try_formula(Evaluation *evaluation) {
    double result;
    evaluation->reader.read_zero = false;
    if (!evaluation->formula(evaluation->context, &evaluation->reader, &result, evaluation->error))
        return NAN;
    evaluation->divides_by_zero |= evaluation->reader.read_zero && !isfinite(result);
    return result;
}

static double try_part_way(void *context, double reach) {
    Evaluation *evaluation = context;
    evaluation->reader.reach = reach;
    double result = try_formula(evaluation);
    evaluation->reader.reach = 1;
    return result;
}

// Whether a denominator passes through zero between the measured values and the present ones, which give
// `result`.
static bool passes_pole(Evaluation *evaluation, double result) {
    return pole_is_between(try_part_way, evaluation, evaluation->value, result);
}

static double try_ends(Evaluation *evaluation) {
    double result = try_formula(evaluation);
    if (passes_pole(evaluation, result))
        evaluation->divides_by_zero = true;
    return result;
}

// A NAN makes both limits NAN for good.
static void widen_to(double value, double *low, double *high) {
    *low = isnan(value) || value < *low ? value : *low;
    *high = isnan(value) || value > *high ? value : *high;
}

// Widens `low` and `high` to what the function gives at the ends of the ranges. It first moves one range at a
// time, to learn which end raises the result, and then moves all of them at once.
static void span_ranges(Evaluation *evaluation, double *low, double *high) {
    EstimateReader *reader = &evaluation->reader;
    for (size_t i = 0; i < reader->range_count; i++) {
        Input *input = reader->ranges[i];
        double ends[2] = {NAN, NAN};
        for (int end = 0; end < 2 && reader->range_count <= MAX_RANGES; end++) {
            input->current_end = end ? 1 : -1;
            ends[end] = try_ends(evaluation);
        }
        widen_to(ends[0], low, high);
        widen_to(ends[1], low, high);
        input->raising_end = ends[1] >= ends[0] ? 1 : -1;
        input->current_end = 0;
    }
    for (int direction = -1; reader->range_count && direction <= 1; direction += 2) {
        for (size_t i = 0; i < reader->range_count; i++)
            reader->ranges[i]->current_end = direction * reader->ranges[i]->raising_end;
        widen_to(try_ends(evaluation), low, high);
    }
}

// What the resampled results say of the function's interval.
typedef struct {
    double below, above; // how far their middle 95% reach from the value
    double normal;       // the half-width of the normal interval; NAN if any result is not finite
    double least, most;
} Spread;

static void choose_resample(EstimateReader *reader, size_t index, bool together) {
    reader->together = together;
    reader->resample = 2 * index + together + 1;
}

// Whether the whole span of the results is over twice what a normal distribution with their quartiles gives.
// It is so near a pole.
static bool has_long_tails(const double *sorted, size_t count) {
    return sorted[count - 1] - sorted[0] > 8 * (sorted[count - 1 - count / 4] - sorted[count / 4]);
}

// A denominator's 95% interval includes zero if one resample in 40 takes it to the other side.
static bool often_passes_pole(Evaluation *evaluation, const double *results, size_t count, bool together) {
    size_t passed = 0;
    for (size_t i = 0; i < count && 40 * passed < count; i++) {
        choose_resample(&evaluation->reader, i, together);
        passed += passes_pole(evaluation, results[i]);
    }
    return 40 * passed >= count;
}

// A result counts as no further off than `limit`, so that a few near a pole do not decide the interval.
static double normal_half_width(const double *results, size_t count, double value, double limit) {
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fabs(results[i] - value), limit), 2);
    return Z_95 * sqrt(squares / (double)count);
}

static Spread resample(Evaluation *evaluation, size_t count, bool together) {
    EstimateReader *reader = &evaluation->reader;
    double *results = NEW(&reader->arena, double, count), value = evaluation->value;
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        choose_resample(reader, i, together);
        results[i] = try_formula(evaluation);
        finite &= isfinite(results[i]) != 0;
    }
    Spread spread = {.normal = NAN};
    if (finite) {
        double *sorted = arena_copy(&reader->arena, results, count * sizeof *results);
        stats_sort(sorted, count);
        spread = (Spread){value - sorted[count / 40], sorted[count - 1 - count / 40] - value,
                          .least = sorted[0], .most = sorted[count - 1]};
        double limit = 3 * fmax(spread.below, spread.above);
        spread.normal = normal_half_width(results, count, value, limit > 0 ? limit : INFINITY);
        if (has_long_tails(sorted, count) && often_passes_pole(evaluation, results, count, together))
            evaluation->divides_by_zero = true;
    }
    reader->resample = 0;
    return spread;
}

// The lower end of the percentile interval or of the normal interval, whichever is further below `start`. The
// first follows skew, and the second makes up for tails that are too thin. `least` is the least result.
static double lower_end(double start, double percentile, double normal, double least) {
    if (least < 0 || start < 0)
        return start - fmax(percentile, normal);
    if (least == 0 || start == 0)
        return fmax(0, start - fmax(percentile, normal));
    double end = stats_positive_minus(start, normal);
    return fmin(end, percentile < start ? start - percentile : stats_positive_minus(start, percentile));
}

static void find_interval(Evaluation *evaluation, size_t resamples, Outcome *outcome) {
    Spread apart = resample(evaluation, (resamples + 1) / 2, false);
    Spread together = resample(evaluation, (resamples + 1) / 2, true);
    double low = outcome->value, high = outcome->value;
    span_ranges(evaluation, &low, &high);
    if (evaluation->divides_by_zero) {
        outcome->divides_by_zero = true;
        outcome->value = NAN;
    } else if (isfinite(apart.normal + together.normal + low + high)) {
        double normal = fmax(apart.normal, together.normal);
        outcome->low =
            lower_end(low, fmax(apart.below, together.below), normal, fmin(apart.least, together.least));
        outcome->high =
            0 - lower_end(-high, fmax(apart.above, together.above), normal, -fmax(apart.most, together.most));
    }
}

bool interval_evaluate(Arena *arena, Formula *formula, void *context, size_t resamples, Outcome *outcome,
                       Error *error) {
    Evaluation evaluation = {.formula = formula,
                             .context = context,
                             .reader = {.reach = 1,
                                        .first = true,
                                        .will_resample = resamples > 0,
                                        .outcome.min_repetitions = SIZE_MAX},
                             .error = error};
    EstimateReader *reader = &evaluation.reader;
    double value = NAN;
    bool evaluated = formula(context, reader, &value, error);
    if (reader->spans_runs && resamples && reader->outcome.status < STATUS_SKIPPED)
        reader_note(reader, arena_format(&reader->arena, DRIFT_NOTE, 100 * reader->drifting->drift));
    reader->outcome.has_other_notes = reader->notes.length > 0;
    if (reader->worst_note)
        reader_note(reader, reader->worst_note);
    reader->first = false;
    *outcome = reader->outcome;
    outcome->reason = outcome->reason && *outcome->reason ? arena_text(arena, outcome->reason) : NULL;
    bool has_value = evaluated && outcome->status < STATUS_SKIPPED;
    outcome->value = evaluation.value = has_value ? value : NAN;
    outcome->low = outcome->high = NAN;
    size_t first_reads = reader->reads;
    if (isfinite(outcome->value) && resamples && outcome->min_repetitions > 1) {
        find_interval(&evaluation, resamples, outcome);
        if (outcome->divides_by_zero)
            add_note(reader, "it divides by a quantity whose interval includes zero");
        if (first_reads && reader->reads == first_reads) {
            outcome->low = outcome->high = NAN;
            add_note(reader, "the function read its values only once; it must not keep them between calls");
        }
    }
    outcome->note = buffer_finish(&reader->notes, arena);
    arena_free(&reader->arena);
    return evaluated || outcome->status >= STATUS_SKIPPED;
}
