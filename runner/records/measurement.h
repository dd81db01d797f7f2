// A measurement: its points, their raw samples, and what is derived from those.
#pragma once

#include "records/generated.h"
#include "records/listing.h"
#include "records/sample.h"
#include "records/trace.h"
#include "stats/estimate.h"

typedef enum { VALUE_NUMBER, VALUE_TEXT, VALUE_BOOLEAN } ValueType;

// One value of an axis.
typedef struct {
    ValueType type;
    const char *text; // as the CSV has it; no two values of an axis have the same text
    double number;    // 0 or 1 for a boolean
} Value;

typedef struct {
    const char *name;
    Value *values;
    size_t count;
} Axis;

// An event that the measurement asked to count.
typedef struct {
    const char *name, *event; // the metric's name, and how the event was encoded
    const char *unavailable;  // the reason, or NULL
    bool proven;              // it was seen to count before measuring began
    size_t pass, slot;        // the pass that counts it, and its index in that pass's counts
} Counter;

// A number from llvm-mca.
typedef struct {
    const char *model; // "" for the measuring CPU's own
    const char *metric;
    double value; // NAN if there is none
    const char *note;
} Modelled;

// A number from the port probe or from tracing, with the limits within which it lies.
typedef struct {
    const char *metric;
    double value, low, high; // NAN if there is none
    const char *note;
} RangedValue;

// A point's metric_note has these words if the code that does its work is out of reach of `offset` and
// `layout`, as in a shared library. A report then claims nothing about that point's alignment or layout.
#define UNMOVED_NOTE "cannot be moved"
// What it says instead.
#define UNMOVED_CONSEQUENCE "the code that does the work was measured at one address only"

// The note of a point that is skipped because the user did not ask for its measurement.
#define LEFT_OUT_NOTE "left out by --only"

// Why a point went on without waiting for a quiet core. Both figures are shares of its time.
typedef struct {
    size_t visits;  // in which the busy core was compared with the quiet one
    double effect;  // of a busy core, at most: the far end of a 95% interval
    double scatter; // the standard deviation between its visits
} GateWaiver;

// One kernel at one value of each axis.
typedef struct {
    const char *kernel;       // its name
    const Value **values;     // one for each axis
    const char *label;        // the kernel and the axes, for people
    const char *plan_hash;    // of the kernel's fields, by kernel_hash
    const char *code_hash;    // of its bytes
    const char *listing_hash; // of its bytes and their addresses
    uint64_t unroll, threads;
    double per;
    Status status;                // unless it is skipped or failed, summary_derive sets this
    const char *note;             // why it is skipped or failed
    const char *metric_note;      // a warning that applies to all its metrics, or NULL
    uint64_t dropped[DROP_COUNT]; // how many samples were not kept, by reason
    Sample *samples;
    size_t sample_count;
    Listing listing;
    GateWaiver *waiver;       // NULL if all its samples had to pass the gate
    GeneratedLoop *generated; // NULL unless its kernel has `latency` or `throughput`
    Modelled *modelled;
    size_t modelled_count;
    RangedValue *probed;
    size_t probed_count;
    const char *bound;   // what the probe found to limit the loop, or NULL
    RangedValue *traced; // none if the point was not measured, or is from a run that did not trace
    size_t traced_count;
    Path path;
    TraceSequence sequence; // for the model; it is not stored
    const char *advice;     // those of its notes that call for action, or NULL; summary_derive sets this
    Estimate *estimates;
    size_t estimate_count;
    size_t earlier_run; // the number of the earlier run that took its samples; 0 for the folder's own
} Point;

// A function of a linked kernel's program.
typedef struct {
    size_t point; // the first of those that share this build
    const char *name;
    const char *code_hash; // does not depend on the layout
    uint64_t bytes;
    double instructions; // that it executes in an iteration; NAN if the kernel was not traced
} FunctionRecord;

typedef struct {
    const char *name;
    Axis *axes;
    size_t axis_count;
    Point *points;
    size_t point_count;
    Counter *counters;
    size_t counter_count;
    FunctionRecord *functions;
    size_t function_count;
    Arena *sample_arena; // if it is set, measurement_read puts the samples there, so that they can be freed
                         // early
} Measurement;

extern const char *const drop_names[DROP_COUNT];

// The greatest effect of a busy core that would not matter.
double gate_waiver_allowance(const GateWaiver *waiver);
// A number as the text of an axis's value. A whole number has no decimal point or exponent.
const char *value_number_text(Arena *arena, double number);
// A point's name for people, such as `"stack" (offset=8, ssbd=true)`.
const char *measurement_label(Arena *arena, const Measurement *measurement, const Point *point);
// Frees its sample_arena. Each point keeps its sample_count, and its `samples` become NULL.
void measurement_free_samples(Measurement *measurement);
// The index of the axis, or axis_count.
size_t measurement_axis(const Measurement *measurement, const char *name);
// How many of its points have a generated loop.
size_t measurement_count_generated(const Measurement *measurement);
// How many have a waiver of the gate.
size_t measurement_count_ungated(const Measurement *measurement);
// Whether the instruction is on the point's traced path, or if there is none, in the loop that its listing
// marks.
bool point_runs(const Point *point, const Instruction *instruction);
// Drops the point's results.
void point_fail(Point *point, const char *note);
void point_add_caution(Arena *arena, Point *point, const char *caution);
bool point_is_left_out(const Point *point);
// Whether its metric_note has UNMOVED_NOTE.
bool point_is_unmoved(const Point *point);
// The metric from that origin, or NULL. ORIGIN_COUNT asks for the first of counted, calibrated, timed and
// traced that has a value.
const Estimate *point_estimate(const Point *point, const char *metric, Origin origin);
