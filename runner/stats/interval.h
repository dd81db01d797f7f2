// The 95% interval of any function of estimates, found by evaluating it on resampled repetitions.
#pragma once

#include "base/error.h"
#include "stats/estimate.h"

#include <stdint.h>

// The note of a result that rests on several runs. Its argument is the drift in percent.
#define DRIFT_NOTE "it uses timings of different runs, so its interval allows for a drift of %.2g%%"

// Gives a formula its inputs: the estimates' values in the first evaluation, and resampled values in later
// ones.
typedef struct EstimateReader EstimateReader;

// The function whose interval is wanted. Every measured number that it uses must come from reader_value.
typedef bool Formula(void *context, EstimateReader *reader, double *result, Error *error);

// The estimate's value in the current evaluation, leaving out its first `skipped` repetitions. `point` names
// the estimate's point in notes, and estimates with the same `point` are resampled alike.
double reader_value(EstimateReader *reader, const Estimate *estimate, size_t skipped, const char *point);
// Records that the result depends on an estimate whose value it does not use, such as a point that was
// considered in a choice. The outcome's status then takes that estimate into account.
void reader_touch(EstimateReader *reader, const Estimate *estimate, const char *point);

// A number that many formulas compute from the same estimates, as it came out in one resample.
typedef struct {
    double value;
    uint32_t reads; // 0 until it is computed
    uint16_t resample;
    uint8_t steps; // how far the estimates were moved towards that resample
    bool read_zero;
} SharedValue;
#define SHARED_VALUES_FOR(resamples) (2 * ((resamples) + 1))
typedef double SharedFormula(const void *context, EstimateReader *reader);
// What `formula` gives in the current evaluation. `kept` has `count` items, starts zeroed, and may serve any
// number of readers. None of the estimates may be a range. Since `formula` may not run, the caller must
// report what it depends on with reader_depend.
double reader_shared_value(EstimateReader *reader, SharedValue *kept, size_t count, SharedFormula *formula,
                           const void *context);
// Has the effect on the outcome that reading the estimate's value has.
void reader_depend(EstimateReader *reader, const Estimate *estimate, const char *point);

// Whether this is the evaluation that gives the value, and not one of those that give its interval.
bool reader_is_first(const EstimateReader *reader);
// The mean of values that are a sample from a population, such as times in random layouts. Its interval gains
// Student's half-width for them, combined with `min_half_width`.
double reader_sample_mean(EstimateReader *reader, const double *values, size_t count, double min_half_width);
// Whether an interval is wanted at all.
bool reader_will_resample(const EstimateReader *reader);
// Records that the result must decide nothing, and notes why.
void reader_doubt(EstimateReader *reader, const char *reason);
// Adds to the outcome's note. Repeats are ignored.
void reader_note(EstimateReader *reader, const char *note);

typedef struct {
    Status status;           // the worst among the estimates that the function read
    double value, low, high; // NAN where there is none
    size_t min_repetitions;  // the fewest that any of those estimates has
    unsigned origins;        // bit i stands for Origin i
    const char *note;
    const char *reason; // the note of the estimate with the worst status, by itself; NULL if there is none
    // The function divides by something whose interval includes zero. It then has no value, and `note` says
    // so.
    bool divides_by_zero;
    bool doubted;         // see reader_doubt
    bool has_other_notes; // `note` says more than which estimate has the worst status
} Outcome;

// With no resamples the function is evaluated once. Reading an estimate that has no value is not an error:
// the outcome has its status and its reason.
bool interval_evaluate(Arena *arena, Formula *formula, void *context, size_t resamples, Outcome *outcome,
                       Error *error);
