// A script, evaluated in the sandbox: its cells and its measurements as plain structs.
#pragma once

#include "base/file.h"
#include "host/host.h"
#include "records/measurement.h"
#include "stats/verdict.h"

typedef enum {
    CELL_TITLE,
    CELL_AUTHOR,
    CELL_ABSTRACT,
    CELL_SECTION,
    CELL_TEXT,
    CELL_MEASURE,
    CELL_CLAIM,
    CELL_FIGURE
} CellKind;

// A value from an article, which a figure shows beside the measured one.
typedef struct {
    const char *kernel, *metric;
    double value;
} Published;

// What the script asks of one of a figure's scales.
typedef struct {
    const char *label; // NULL for the default
    double min, max;   // NAN unless it gives a range
} ScaleSpec;

// One statement of a notebook, such as a paragraph, a measurement, a claim or a figure.
typedef struct {
    CellKind kind;
    const ScriptFile *file;
    int line;
    const char *text;   // a heading, prose, a claim's sentence or a figure's caption
    bool text_computed; // a function of the script gives the text; see notebook_text
    size_t measurement; // the index of the measurement that a measure cell declares or a figure shows
    const char *unit;
    const char *published_cpu;

    // Claims
    const char *id, *untestable;
    const char *variant_of;               // the id of an earlier claim, or NULL
    double above, below, published_value; // an absent bound is infinite, and an absent value is NAN
    bool headline;
    bool has_own_id; // else its id is its sentence

    // Figures
    const char *figure; // its kind, such as "lines"; figures/kinds.c lists them
    const char *x, *y, *log, *model;
    const char **metrics;
    size_t metric_count;
    bool metric_computed;
    bool conditional; // it has a `when`; see notebook_is_drawn
    bool column_width;
    const char *baseline; // names the points that `relative_to` divides by; NULL without it
    ScaleSpec x_scale, y_scale;
    Published *published;
    size_t published_count;
} Cell;

// A measurement as the script declares it.
typedef struct {
    const char *name;
    const ScriptFile *file;
    int line, counters_line;
    const char **kernels, **counters, **models;
    size_t kernel_count, counter_count, model_count;
    Axis *axes;
    size_t axis_count;
    size_t point_count;
    bool ports;         // `counters` has "ports"
    bool default_table; // it gets a table if no figure shows it
    size_t repetitions; // 0 unless the script fixes them
} MeasurementSpec;

// Reads `file`, such as "lib/loops.lua", from wherever the script's modules are.
typedef bool ModuleReader(void *context, const char *file, const char **path, Contents *contents,
                          Error *error);

// The works that a run's notebooks cite. The first has the number 1.
typedef struct {
    const char **list;
    size_t count;
} References;

typedef struct {
    const char *path;
    Contents contents;
    const Properties *info; // of the measuring run: arch, uarch, flags and quick
    const Catalog *catalog;
    ModuleReader *read_module;
    void *context;
    References *references;  // receives what the script cites, in the notebook's arena; may be NULL
    const Warnings *printed; // receives what the script prints; NULL discards it
} NotebookSource;

typedef struct {
    struct Interpreter *interpreter;
    Cell *cells;
    size_t cell_count;
    MeasurementSpec *measurements;
    size_t measurement_count;
} Notebook;

// The notebook must be closed even if this fails.
bool notebook_open(Arena *arena, const NotebookSource *script, Notebook *notebook, Error *error);
void notebook_close(Notebook *notebook);
// Sets what is called, from a signal handler, when a script has passed its time limit and cannot be stopped.
// It must see to it that the process ends.
void notebook_on_stuck(void (*handler)(const char *script));
// The text of a notebook that is built in: "ab", "controls", "instruction" or "starter".
Contents notebook_builtin(const char *name);

// Lays out a measurement's points, and resolves the kernel of each.
bool notebook_plan(Notebook *notebook, size_t index, Arena *arena, Measurement *measurement, Kernel **kernels,
                   Error *error);

// Gives a measurement its results. Every measurement needs them before the functions below are called.
bool notebook_bind(Notebook *notebook, size_t index, const Measurement *results, Error *error);
// The indexes of the points that a figure's `where` selects.
bool notebook_select(Notebook *notebook, const Cell *cell, size_t **points, size_t *count, Error *error);
bool notebook_claim_value(Notebook *notebook, const Cell *claim, size_t resamples, Outcome *outcome,
                          Error *error);
// Lets the script's prose and figures read a claim's result.
bool notebook_set_result(Notebook *notebook, const Cell *claim, Verdict verdict, const Outcome *outcome,
                         Error *error);
// Computes what a figure shows for the point with that index: the metric of that name, or with NULL the
// result of the figure's function. If the figure has a baseline, this is divided by the baseline's.
bool notebook_figure_value(Notebook *notebook, const Cell *figure, size_t point, const char *metric,
                           size_t resamples, Outcome *outcome, Error *error);
// Calls a figure's `when`, if it has one. A function that reads a missing value counts as false.
bool notebook_is_drawn(Notebook *notebook, const Cell *figure, bool *drawn, Error *error);
// Computes prose or a caption. `text` is NULL if the function read a metric that has no value.
bool notebook_text(Notebook *notebook, const Cell *cell, const char **text, Outcome *outcome, Error *error);
// The metric as a claim would read it. NULL, with an error, if the name is no metric at all.
const Estimate *notebook_metric(Notebook *notebook, const Point *point, const char *name, Origin origin,
                                Error *error);
