// The order of a run: the survey, the controls, each measurement, the noisy ones again, and the controls
// again.
#include "run/run.h"

#include "analysis/controls.h"
#include "base/text.h"
#include "run/jobs.h"
#include "run/task.h"
#include "store/cache.h"
#include "store/file_names.h"
#include "store/measurement_files.h"
#include "store/run_info.h"

#include <math.h>
#include <stdlib.h>

double run_default_patience(size_t point_count, bool quick) {
    return quick ? 12 : fmin(30 + 0.4 * (double)point_count, 400);
}

static bool pulse(void *context, const WorkerSlot *slot) {
    Run *run = context;
    const Scheduler *scheduler = &run->scheduler;
    const Patience *patience = &slot->sampling.patience;
    double left = scheduler->work_left + (1 - patience->done) * scheduler->work;
    run->done = fmax(run->done, 1 - left / scheduler->total_work);
    RunProgress progress = {.done = run->done,
                            .waited_seconds = patience->spent_seconds,
                            .patience_left_seconds = patience->total_seconds - patience->spent_seconds,
                            .blocked = atomic_load(&slot->blocked)};
    return run->observer->pulse(run->observer->context, &progress);
}

static bool pulse_while_learning(void *context, bool blocked) {
    const Observer *observer = ((Run *)context)->observer;
    return observer->pulse(observer->context, &(RunProgress){.blocked = blocked, .learning = true});
}

static bool may_measure_again(Scheduler *scheduler) {
    patience_begin(&scheduler->sampling.patience, 0, scheduler->work_left / scheduler->total_work / 2);
    return sampler_may_wait(&scheduler->sampling);
}

// Spends the patience that is left on measurements with noisy points. Either they ran out of time to wait for
// a quiet core, or the gate's floor has since been revised, and their samples no longer pass.
static bool measure_again(Run *run, const NotebookPlan *controls, Task *tasks, size_t count, Error *error) {
    Scheduler *scheduler = &run->scheduler;
    run->quality.calibration = scheduler->sampling.calibration;
    controls_judge(run->folder->arena, run->controls, &run->quality);
    for (Task *task = tasks; task < tasks + count; task++) {
        // A smaller revision fits in the margin between the two tolerances, and rejects no sample.
        double revision = fabs(task->floor_cycles / scheduler->sampling.calibration.gate_floor_cycles - 1);
        if (revision > GATE_JUDGING_TOLERANCE - GATE_SAMPLING_TOLERANCE &&
            !task_recount_noisy(run, task, error))
            return false;
        scheduler->work_left += task->noisy ? task->work : 0;
    }
    run->done = 0; // so that the progress goes back, if there is more to do
    if (task_count_noisy(&run->controls[CONTROLS_REGISTERS]) && may_measure_again(scheduler)) {
        scheduler->work_left += task_sampling_work(run, task_controls_plan(controls, CONTROLS_REGISTERS));
        if (!task_take_controls(run, controls, CONTROLS_REGISTERS, true, error))
            return false;
    }
    for (Task *task = tasks; task < tasks + count; task++)
        if (task->noisy && may_measure_again(scheduler) && !task_measure(run, task, true, error))
            return false;
    return true;
}

// The measurements that the folder does not have yet, in order.
static Task *list_tasks(const Run *run, size_t *count) {
    const Study *study = run->study;
    Arena *arena = run->folder->arena;
    Task *tasks = NULL;
    bool selftest_due = !run->structures[MAP_USUAL].known;
    for (const NotebookPlan *plan = study->notebooks; plan < study->notebooks + study->notebook_count;
         plan++) {
        for (MeasurementPlan *planned = plan->measurements;
             planned < plan->measurements + plan->measurement_count; planned++) {
            const MeasurementSpec *spec = &planned->spec;
            const char *stem = stored_stem(arena, plan->name, spec->name);
            if (measurement_is_stored(run->folder, stem))
                continue;
            size_t trials = PROBE_LOOP_TRIALS * task_probed_loops(run, planned);
            if (trials && selftest_due) {
                trials += PROBE_SELFTEST_TRIALS;
                selftest_due = false;
            }
            *PUSH(arena, tasks, *count) = (Task){
                .name = arena_format(arena, "%s/%s", plan->name, spec->name),
                .stem = stem,
                .planned = planned,
                .repetitions = run->options->repetitions ? run->options->repetitions : spec->repetitions,
                .work = task_sampling_work(run, planned) + TRIAL_WORK * (double)trials};
        }
    }
    return tasks;
}

// A folder has one calibration for all its samples, so a resumed run keeps the chain, the gate, the floor and
// the primer that it began with, whatever the new survey found.
static void keep_earlier_calibration(Run *run, const Calibration *stored) {
    const Properties *info = &run->folder->info;
    LearntCore *learnt = &run->learnt;
    SamplerState *sampling = &run->scheduler.sampling;
    learnt->thorough = false;
    learnt->survey.profile.gate = stored->gate;
    learnt->survey.profile.multiply_cycles = stored->multiply_cycles;
    profile_start(&learnt->survey, &learnt->hints, sampling);
    sampling->calibration = *stored;
    sampling->primed_cycles =
        text_equal(properties_get(info, "primer"), "used") ? fmax(sampling->primed_cycles, 1) : 0;
    learnt->earlier_doubt = properties_get(info, INFO_GATE_DOUBT);
}

// Surveys the core, and sets the state that sampling starts in.
static bool learn(Run *run, double patience_seconds, Error *error) {
    const Host *host = &run->study->host;
    Folder *folder = run->folder;
    LearntCore *learnt = &run->learnt;
    SamplerState *sampling = &run->scheduler.sampling;
    double max_seconds = run->options->patience_seconds < 0 ? SURVEY_FIRST_WAIT_SECONDS : patience_seconds;
    bool resumed = measurement_is_stored(folder, stored_control_stems[CONTROLS_START]);
    Calibration stored;
    learnt->hints = learn_hints(host, true);
    if ((resumed && !run_info_get_calibration(folder, &stored, error)) ||
        !learn_core(folder->arena, host, fmin(SURVEY_SECONDS, fmax(patience_seconds / 2, 0.1)), max_seconds,
                    pulse_while_learning, run, learnt, error))
        return false;
    sampling->patience.total_seconds = patience_seconds;
    profile_start(&learnt->survey, &learnt->hints, sampling);
    learn_keep(host, learnt, sampling);
    if (resumed)
        keep_earlier_calibration(run, &stored);
    sampling->calibration.format_1 = folder->format == 1;
    run->quality = (RunQuality){sampling->calibration, .calibration_error = MIN_CALIBRATION_ERROR};
    const char *problem = profile_problem(folder->arena, &learnt->survey);
    if (problem)
        warnings_add(run->study->warnings,
                     "%s. The run goes on without waiting, and its timings will be noisy%s", problem,
                     sampling->patience.futile ? "" : " until a quiet core is seen");
    return true;
}

static bool start(Run *run, const NotebookPlan *controls, const Task *tasks, size_t count, Error *error) {
    Study *study = run->study;
    Folder *folder = run->folder;
    Scheduler *scheduler = &run->scheduler;
    const RunOptions *options = run->options;
    *scheduler = (Scheduler){.host = &study->host,
                             .jobs = 1,
                             .seed = options->seed,
                             .quick = options->quick,
                             .supervision = {options->timeout_seconds, pulse, run}};
    for (size_t set = 0; set < CONTROLS_COUNT; set++)
        scheduler->total_work += task_sampling_work(run, task_controls_plan(controls, set));
    scheduler->total_work += jobs_work(run, controls);
    size_t points = 0;
    for (const Task *task = tasks; task < tasks + count; task++) {
        points += task->planned->spec.point_count;
        scheduler->total_work += task->work;
    }
    scheduler->work_left = scheduler->total_work;
    run->earlier_measuring_seconds = strtod(properties_get(&folder->info, "measuring_seconds"), NULL);
    run->earlier_waiting_seconds = strtod(properties_get(&folder->info, "waiting_seconds"), NULL);
    if (!learn(run,
               options->patience_seconds < 0 ? run_default_patience(points, scheduler->quick)
                                             : options->patience_seconds,
               error))
        return false;
    pmu_check(folder->arena, &study->catalog, &study->host, scheduler->sampling.calibration.multiply_cycles,
              &run->pmu);
    properties_set(folder->arena, &folder->info, "pmu", run->pmu.summary);
    return true;
}

bool run_execute(Study *study, const RunOptions *options, const Observer *observer, Folder *folder,
                 Error *error) {
    Run run = {.study = study, .options = options, .observer = observer, .folder = folder};
    NotebookPlan controls = {
        .name = "controls", .path = "controls.lua", .contents = notebook_builtin("controls")};
    if (run_info_is_complete(folder))
        return true;
    for (MapKind which = 0; which < MAP_COUNT; which++)
        structure_read(folder->arena, &folder->info, which, &run.structures[which]);
    size_t count = 0;
    Task *tasks = list_tasks(&run, &count);
    bool done =
        study_prepare(study, &controls, error) && start(&run, &controls, tasks, count, error) &&
        task_take_controls(&run, &controls, CONTROLS_START, false, error) &&
        jobs_start(&run, &controls, error) &&
        (folder->format == 1 || task_take_controls(&run, &controls, CONTROLS_REGISTERS, false, error));
    for (size_t i = 0; done && i < count; i++)
        done = task_measure(&run, &tasks[i], false, error);
    done = done && measure_again(&run, &controls, tasks, count, error) &&
           task_take_controls(&run, &controls, CONTROLS_END, false, error);
    buffer_free(&run.warned_reasons);
    if (!done)
        return false;
    if (run.quality.noisy_note) // the controls failed, and a wrong cached profile may be why
        cache_remove(&study->host);
    else
        learn_keep(&study->host, &run.learnt, &run.scheduler.sampling);
    run_info_set_complete(folder);
    return task_commit(&run, error);
}
