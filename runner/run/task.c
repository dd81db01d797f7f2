// Takes one measurement of a run, and stores it.
#include "run/task.h"

#include "analysis/controls.h"
#include "base/clock.h"
#include "base/text.h"
#include "ports/model.h"
#include "scheduler/cost.h"
#include "scheduler/tracing.h"
#include "store/file_names.h"
#include "store/measurement_files.h"
#include "store/probe_file.h"
#include "store/trace_files.h"

#include <stdlib.h>
#include <string.h>

// The time that a measurement may spend on more repetitions of its unsteady points is the sum of a fixed
// part, a part for each point, and its share of a part for the whole run. A quick run gets a fraction of
// that.
static const double EXTRA_SECONDS = 1, EXTRA_POINT_SECONDS = 0.04, EXTRA_RUN_SECONDS = 3,
                    QUICK_EXTRA_SHARE = 0.2;

static void set_seconds(Folder *folder, const char *key, double seconds) {
    properties_set(folder->arena, &folder->info, key, arena_format(folder->arena, "%.3f", seconds));
}

bool task_commit(Run *run, Error *error) {
    const SamplerState *sampling = &run->scheduler.sampling;
    Folder *folder = run->folder;
    learn_describe(folder, &run->learnt, sampling);
    set_seconds(folder, "measuring_seconds", run->earlier_measuring_seconds + sampling->measuring_seconds);
    set_seconds(folder, "waiting_seconds", run->earlier_waiting_seconds + sampling->patience.spent_seconds);
    set_seconds(folder, "patience_seconds", sampling->patience.total_seconds);
    return folder_commit(folder, error);
}

static bool add_model(const Run *run, Arena *arena, const char *name, MeasurementPlan *planned,
                      Error *error) {
    return model_points(arena, &run->study->catalog, run->study->host.row, name, planned->programs,
                        &planned->measurement, error);
}

// Runs llvm-mca for this CPU if the counters ask for ports, and once for each CPU that a figure names.
static bool add_models(const Run *run, Arena *arena, MeasurementPlan *planned, Error *error) {
    const MeasurementSpec *spec = &planned->spec;
    if (spec->ports && !add_model(run, arena, "", planned, error))
        return false;
    for (size_t i = 0; i < spec->model_count; i++) {
        bool repeated = spec->ports && !*spec->models[i];
        for (size_t j = 0; j < i; j++)
            repeated |= text_equal(spec->models[j], spec->models[i]);
        if (!repeated && !add_model(run, arena, spec->models[i], planned, error))
            return false;
    }
    return true;
}

static void warn_of_counters(Run *run, const Measurement *measurement) {
    const Warnings *warnings = run->study->warnings;
    for (const Counter *counter = measurement->counters;
         counter < measurement->counters + measurement->counter_count; counter++) {
        const char *reason = counter->unavailable;
        if (!reason || (run->warned_reasons.bytes && strstr(run->warned_reasons.bytes, reason)))
            continue;
        buffer_format(&run->warned_reasons, "%s\n", reason);
        warnings_add(warnings, "%s cannot be counted: %s%s",
                     reason == run->pmu.hardware ? "hardware events" : counter->name, reason,
                     reason == run->pmu.hardware ? "; instructions and branches are traced instead" : "");
    }
}

static bool store_trials(Folder *folder, const char *stem, const Trials *trials, Error *error) {
    return !trials->raw.point_count || measurement_write(folder, stem, &trials->raw, error);
}

double task_sampling_work(const Run *run, const MeasurementPlan *planned) {
    size_t repetitions = run->options->repetitions ? run->options->repetitions : planned->spec.repetitions;
    return cost_of_points(planned->programs, &planned->measurement, repetitions, run->options->quick);
}

size_t task_probed_loops(const Run *run, const MeasurementPlan *planned) {
    return planned->spec.ports && !run->options->skip_probe
               ? probe_loop_count(planned->programs, &planned->measurement)
               : 0;
}

// Takes the probe's self-test, once in a run for each map. A folder of an earlier release does not record all
// that the self-test finds, so resuming one takes a second, whose files must not replace the first one's.
static bool start_probe(Run *run, Arena *arena, MapKind which, Error *error) {
    Folder *folder = run->folder;
    Trials tests = {arena, trials_measure, &run->scheduler, .quality = run->quality};
    bool wide = which == MAP_WIDE, second = measurement_is_stored(folder, stored_selftest_stem(wide, false));
    if (!probe_start(&tests, folder->arena, run->study->host.row, which, &run->structures[which], error))
        return false;
    structure_write(folder->arena, &folder->info, which, &run->structures[which]);
    return store_trials(folder, stored_selftest_stem(wide, second), &tests, error);
}

static bool add_probes(Run *run, Arena *arena, MeasurementPlan *planned, const char *stem, Error *error) {
    Measurement *measurement = &planned->measurement;
    if (!task_probed_loops(run, planned))
        return true;
    for (MapKind which = 0; which < MAP_COUNT; which++)
        if (!run->structures[which].known && probe_needs_map(planned->programs, measurement, which) &&
            !start_probe(run, arena, which, error))
            return false;
    Trials trials = {arena, trials_measure, &run->scheduler, .quality = run->quality};
    if (!probe_points(&trials, run->structures, planned->programs, measurement, error) ||
        !model_add_sets(arena, run->study->host.row, &run->folder->info, planned->programs, measurement,
                        error))
        return false;
    summary_derive(arena, &run->quality, measurement);
    return store_trials(run->folder, stored_trials_stem(arena, stem), &trials, error) &&
           probe_file_write(run->folder, stem, measurement, error);
}

// Takes the samples into a copy of the task's plan, so that the plan can be measured again. The copy lives in
// `arena`.
static bool take_samples(Run *run, Arena *arena, const Task *task, MeasurementPlan *copy, SpareWork *spare,
                         Error *error) {
    Scheduler *scheduler = &run->scheduler;
    Measurement *measurement = &copy->measurement;
    *copy = *task->planned;
    measurement->points = arena_copy(arena, measurement->points, measurement->point_count * sizeof(Point));
    double points = (double)measurement->point_count;
    double extra_seconds = EXTRA_SECONDS + EXTRA_POINT_SECONDS * points +
                           EXTRA_RUN_SECONDS * points / (double)run->study->point_count;
    MeasureRequest request = {
        .programs = copy->programs,
        .passes = passes_plan(arena, &run->study->host, &run->pmu, &copy->events, measurement),
        .repetitions = task->repetitions,
        .extra_seconds = extra_seconds * (scheduler->quick ? QUICK_EXTRA_SHARE : 1),
        .work = task_sampling_work(run, task->planned),
        .no_pilot = !spare, // as for the controls
        .spare = spare,
    };
    if (!scheduler_measure(arena, scheduler, &request, measurement, error))
        return false;
    run->quality.calibration = scheduler->sampling.calibration;
    summary_derive(arena, &run->quality, measurement);
    return true;
}

typedef struct {
    Run *run;
    Arena *arena;
    MeasurementPlan *measured;
} TraceWork;

// The model comes after the trace, because it follows the traced path.
static bool trace_and_model(void *context, Error *error) {
    Run *run = ((TraceWork *)context)->run;
    Arena *arena = ((TraceWork *)context)->arena;
    MeasurementPlan *measured = ((TraceWork *)context)->measured;
    const MeasurementSpec *spec = &measured->spec;
    measured->programs = arena_copy(arena, measured->programs, spec->point_count * sizeof(Program));
    TraceRequest request = {.programs = measured->programs, .sequences = spec->ports || spec->model_count};
    for (size_t i = 0; i < spec->counter_count; i++)
        for (TracedMetric metric = 0; metric < TRACED_METRICS; metric++)
            request.whole_calls |= text_equal(spec->counters[i], traced_names[metric]);
    double start = clock_seconds();
    if (!tracing_trace(arena, &run->scheduler, &request, &measured->measurement, error))
        return false;
    double earlier = strtod(properties_get(&run->folder->info, "tracing_seconds"), NULL);
    set_seconds(run->folder, "tracing_seconds", earlier + clock_seconds() - start);
    if (!add_models(run, arena, measured, error))
        return false;
    summary_derive(arena, &run->quality, &measured->measurement);
    return true;
}

static bool probe_and_store(Run *run, Arena *arena, const char *stem, MeasurementPlan *measured,
                            Error *error) {
    Folder *folder = run->folder;
    return folder_forget(folder, stem, error) && add_probes(run, arena, measured, stem, error) &&
           measurement_write(folder, stem, &measured->measurement, error) &&
           trace_files_write(folder, stem, &measured->measurement, error) &&
           measurement_write_summary(folder, stem, &measured->measurement, error) && task_commit(run, error);
}

// The opening and the closing controls are the same measurement, the script's first. The registers' are its
// second.
MeasurementPlan *task_controls_plan(const NotebookPlan *controls, size_t set) {
    return &controls->measurements[set == CONTROLS_REGISTERS ? 1 : 0];
}

bool task_take_controls(Run *run, const NotebookPlan *controls, size_t set, bool again, Error *error) {
    Folder *folder = run->folder;
    MeasurementPlan *planned = task_controls_plan(controls, set), measured;
    Task task = {
        .stem = stored_control_stems[set], .planned = planned, .repetitions = planned->spec.repetitions};
    if (!again && measurement_is_stored(folder, task.stem)) {
        if (!measurement_read(folder, task.stem, &run->controls[set], error))
            return false;
    } else {
        if (!take_samples(run, folder->arena, &task, &measured, NULL, error) ||
            !probe_and_store(run, folder->arena, task.stem, &measured, error))
            return false;
        run->controls[set] = measured.measurement;
    }
    controls_judge(folder->arena, run->controls, &run->quality);
    run->scheduler.sampling.patience.futile = run->quality.noisy_note;
    return true;
}

size_t task_count_noisy(const Measurement *measurement) {
    size_t noisy = 0;
    for (size_t i = 0; i < measurement->point_count; i++)
        noisy += measurement->points[i].status == STATUS_NOISY;
    return noisy;
}

bool task_measure(Run *run, Task *task, bool again, Error *error) {
    const Observer *observer = run->observer;
    Scheduler *scheduler = &run->scheduler;
    Arena arena = {0};
    MeasurementPlan measured;
    const char *name = again ? arena_format(&arena, "%s, again", task->name) : task->name;
    double work_after = scheduler->work_left - task->work;
    observer->measurement(observer->context, name, &task->planned->measurement, false);
    SpareWork tracing = {trace_and_model, .context = &(TraceWork){run, &arena, &measured}};
    bool done = take_samples(run, &arena, task, &measured, &tracing, error);
    size_t noisy = done ? task_count_noisy(&measured.measurement) : 0;
    if (done && !again)
        warn_of_counters(run, &measured.measurement);
    if (done && (!again || noisy < task->noisy)) {
        task->noisy = noisy;
        task->floor_cycles = scheduler->sampling.calibration.gate_floor_cycles;
        done = (!tracing.perform || tracing.perform(tracing.context, error)) &&
               probe_and_store(run, &arena, task->stem, &measured, error);
        if (done)
            observer->measurement(observer->context, name, &measured.measurement, true);
    }
    scheduler->work_left = work_after;
    arena_free(&arena);
    return done;
}

bool task_recount_noisy(const Run *run, Task *task, Error *error) {
    Arena arena = {0};
    Folder folder = *run->folder;
    Measurement stored = {0};
    folder.arena = &arena;
    bool read = measurement_read(&folder, task->stem, &stored, error);
    if (read) {
        summary_derive(&arena, &run->quality, &stored);
        task->noisy = task_count_noisy(&stored);
    }
    arena_free(&arena);
    return read;
}
