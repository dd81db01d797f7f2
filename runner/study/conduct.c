// Measures a study into its folder.
#include "study/conduct.h"

#include "base/text.h"
#include "measure/campaign.h"
#include "ports/model.h"
#include "ports/probe.h"
#include "store/probed.h"
#include "store/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Long enough, on the machines seen, to hold a quiet spell on some core.
static const double SURVEY_SECONDS = 3;

typedef struct {
    Study *study;
    const RunOptions *options;
    const Observer *observer;
    Folder *folder;
    Campaign campaign;
    PmuCheck pmu;
    Grounds grounds;
    Machine machine; // as the probe sees it
    bool probe_started;
    size_t work; // points to measure, controls included
    double earlier_measuring_seconds, earlier_waiting_seconds;
    Buffer reported; // the reasons for unavailable counters that have been warned of
} Conductor;

double conduct_default_patience(size_t point_count, bool quick) {
    return quick ? 12 : fmin(30 + 0.1 * (double)point_count, 170);
}

static bool pulse(void *context, const Board *board) {
    const Observer *observer = context;
    const Patience *patience = &board->conditions.patience;
    return observer->pulse(observer->context, patience->done, patience->spent_seconds,
                           atomic_load(&board->blocked));
}

static void set_seconds(Folder *folder, const char *key, double seconds) {
    facts_set(folder->arena, &folder->facts, key, arena_format(folder->arena, "%.3f", seconds));
}

static bool commit(Conductor *conductor, Error *error) {
    const Conditions *conditions = &conductor->campaign.conditions;
    Folder *folder = conductor->folder;
    run_store_scale(folder, &conditions->scale);
    set_seconds(folder, "measuring_seconds",
                conductor->earlier_measuring_seconds + conditions->measuring_seconds);
    set_seconds(folder, "waiting_seconds",
                conductor->earlier_waiting_seconds + conditions->patience.spent_seconds);
    set_seconds(folder, "patience_seconds", conditions->patience.total_seconds);
    facts_set(folder->arena, &folder->facts, "primer", conditions->primed ? "used" : "not used");
    return folder_commit(folder, error);
}

static bool add_models(Conductor *conductor, Arena *arena, Planned *planned, Error *error) {
    const Declared *declared = &planned->declared;
    const char **names = NULL;
    size_t count = 0;
    // First this CPU's own, whose name is empty, if the counters ask for ports.
    for (size_t i = !declared->ports; i <= declared->model_count; i++) {
        const char *name = i ? declared->models[i - 1] : "";
        for (size_t j = 0; name && j < count; j++)
            name = text_equal(names[j], name) ? NULL : name;
        if (name &&
            !model_points(arena, &conductor->study->catalog, conductor->study->host.row,
                          *PUSH(arena, names, count) = name, planned->programs, &planned->measurement, error))
            return false;
    }
    return true;
}

static void warn_of(Conductor *conductor, const Measurement *measurement) {
    const Warnings *warnings = conductor->study->warnings;
    for (const Counter *counter = measurement->counters;
         counter < measurement->counters + measurement->counter_count; counter++) {
        const char *reason = counter->unavailable;
        if (!reason || (conductor->reported.bytes && strstr(conductor->reported.bytes, reason)))
            continue;
        buffer_format(&conductor->reported, "%s\n", reason);
        warnings_add(warnings, "%s cannot be counted: %s",
                     reason == conductor->pmu.hardware ? "hardware events" : counter->name, reason);
    }
    for (size_t i = 0; i < measurement->point_count; i++) {
        if (measurement->points[i].caution) {
            warnings_add(warnings, "%s: %s", measurement->points[i].label, measurement->points[i].caution);
            break;
        }
    }
}

static bool store_trials(Folder *folder, const char *stem, const Trials *trials, Error *error) {
    return !trials->raw.point_count ||
           records_write(folder, arena_format(trials->arena, "%sprobe-", stem), &trials->raw, error);
}

static bool add_probes(Conductor *conductor, Arena *arena, Planned *planned, const char *stem, Error *error) {
    Folder *folder = conductor->folder;
    if (!planned->declared.ports || conductor->options->unprobed ||
        !probe_loop_count(planned->programs, &planned->measurement))
        return true;
    Trials tests = {.arena = arena, .campaign = &conductor->campaign, .grounds = conductor->grounds},
           trials = tests;
    if (!conductor->probe_started &&
        !(probe_start(&tests, &conductor->machine, folder->arena, &folder->facts, error) &&
          store_trials(folder, "", &tests, error)))
        return false;
    conductor->probe_started = true;
    if (!probe_points(&trials, &conductor->machine, planned->programs, &planned->measurement, error))
        return false;
    summary_derive(arena, &conductor->grounds, &planned->measurement);
    return store_trials(folder, stem, &trials, error) &&
           probed_write(folder, stem, &planned->measurement, error);
}

// `arena` holds the samples, which are not needed once they are in the folder.
static bool measure(Conductor *conductor, Arena *arena, Planned *planned, const char *stem,
                    size_t repetitions, Error *error) {
    Measurement *measurement = &planned->measurement;
    Request request = {
        planned->programs,
        passes_plan(arena, &conductor->study->host, &conductor->pmu, &planned->events, measurement),
        repetitions, (double)measurement->point_count / (double)conductor->work};
    if (!add_models(conductor, arena, planned, error) ||
        !campaign_measure(arena, &conductor->campaign, &request, measurement, error))
        return false;
    warn_of(conductor, measurement);
    conductor->grounds.scale = conductor->campaign.conditions.scale;
    summary_derive(arena, &conductor->grounds, measurement);
    return add_probes(conductor, arena, planned, stem, error) &&
           records_write(conductor->folder, stem, measurement, error) &&
           records_write_summary(conductor->folder, stem, measurement, error);
}

static bool measure_controls(Conductor *conductor, size_t which, Error *error) {
    Study *study = conductor->study;
    Chapter controls = {.name = "controls", .path = "controls.lua", .contents = notebook_builtin("controls")};
    if (records_exist(conductor->folder, run_control_stems[which]))
        return true;
    if (!study_prepare(study, &controls, error))
        return false;
    Planned *planned = controls.measurements;
    if (!measure(conductor, &study->arena, planned, run_control_stems[which], planned->declared.repetitions,
                 error))
        return false;
    Measurement sets[CONTROLS_COUNT] = {planned->measurement};
    controls_judge(&study->arena, arch.name, sets, &conductor->grounds);
    return commit(conductor, error);
}

static bool measure_chapter(Conductor *conductor, const Chapter *chapter, Error *error) {
    const Observer *observer = conductor->observer;
    bool done = true;
    for (Planned *planned = chapter->measurements;
         done && planned < chapter->measurements + chapter->measurement_count; planned++) {
        Arena arena = {0};
        const char *name = arena_format(&arena, "%s/%s", chapter->name, planned->declared.name);
        const char *stem = run_stem(&arena, chapter->name, planned->declared.name);
        size_t repetitions =
            conductor->options->repetitions ? conductor->options->repetitions : planned->declared.repetitions;
        if (!records_exist(conductor->folder, stem)) {
            observer->measurement(observer->context, name, &planned->measurement, false);
            done = measure(conductor, &arena, planned, stem, repetitions, error) && commit(conductor, error);
            if (done)
                observer->measurement(observer->context, name, &planned->measurement, true);
        }
        arena_free(&arena);
    }
    return done;
}

static size_t points_left(const Study *study, const Folder *folder) {
    size_t count = 0;
    for (const Chapter *chapter = study->chapters; chapter < study->chapters + study->chapter_count;
         chapter++)
        for (size_t i = 0; i < chapter->measurement_count; i++)
            if (!records_exist(
                    folder, run_stem(folder->arena, chapter->name, chapter->measurements[i].declared.name)))
                count += chapter->measurements[i].declared.point_count;
    return count;
}

// A resumed run keeps its scale, since one set of constants serves all its samples.
static bool start(Conductor *conductor, Error *error) {
    enum { CONTROL_POINTS = 8 };
    Study *study = conductor->study;
    Folder *folder = conductor->folder;
    Campaign *campaign = &conductor->campaign;
    const RunOptions *options = conductor->options;
    const CpuRow *row = study->host.row;
    *campaign = (Campaign){.seed = options->seed,
                           .quick = text_equal(facts_get(&study->host.facts, "quick"), "true"),
                           .supervision = {options->timeout_seconds, pulse, (void *)conductor->observer}};
    size_t points = points_left(study, folder);
    conductor->work = points + CONTROL_POINTS;
    conductor->grounds.calibration_error = LEAST_CALIBRATION_ERROR;
    conductor->earlier_measuring_seconds = strtod(facts_get(&folder->facts, "measuring_seconds"), NULL);
    conductor->earlier_waiting_seconds = strtod(facts_get(&folder->facts, "waiting_seconds"), NULL);
    double patience = options->patience_seconds < 0 ? conduct_default_patience(points, campaign->quick)
                                                    : options->patience_seconds,
           quiet;
    campaign_start(campaign, &study->host, patience);
    if (records_exist(folder, run_control_stems[CONTROLS_START]) &&
        !run_read_scale(folder, &campaign->conditions.scale, error))
        return false;
    pmu_check(folder->arena, &study->catalog, &study->host, &conductor->pmu);
    facts_set(folder->arena, &folder->facts, "pmu", conductor->pmu.summary);
    bool known = row && !row->width_least;
    double survey = known ? 0 : fmin(SURVEY_SECONDS, fmax(patience / 2, 0.1));
    facts_set(folder->arena, &folder->facts, "gate_floor_source",
              known ? arena_format(folder->arena, "this core's known width of %g", row->width)
                    : arena_format(folder->arena,
                                   "the best level seen in a survey of %.2g s and during the run", survey));
    return known || campaign_survey(campaign, &study->host.cores, survey, &quiet, error);
}

bool conduct_run(Study *study, const RunOptions *options, const Observer *observer, Folder *folder,
                 Error *error) {
    Conductor conductor = {.study = study, .options = options, .observer = observer, .folder = folder};
    if (text_equal(facts_get(&folder->facts, "state"), "complete"))
        return true;
    bool done = start(&conductor, error) && measure_controls(&conductor, CONTROLS_START, error);
    for (size_t i = 0; done && i < study->chapter_count; i++)
        done = measure_chapter(&conductor, &study->chapters[i], error);
    buffer_free(&conductor.reported);
    if (!done || !measure_controls(&conductor, CONTROLS_END, error))
        return false;
    facts_set(folder->arena, &folder->facts, "state", "complete");
    return commit(&conductor, error);
}
