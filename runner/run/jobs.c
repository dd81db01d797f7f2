// Measures a copy of the controls for each job, side by side.
#include "run/jobs.h"

#include "analysis/controls.h"
#include "run/task.h"
#include "store/file_names.h"
#include "store/measurement_files.h"
#include "store/run_info.h"

static size_t possible_jobs(const Run *run) {
    size_t cores = run->study->host.cores.count;
    return run->options->jobs < cores ? run->options->jobs : cores;
}

double jobs_work(const Run *run, const NotebookPlan *controls) {
    size_t jobs = possible_jobs(run);
    return jobs > 1 ? (double)jobs * task_sampling_work(run, task_controls_plan(controls, CONTROLS_START))
                    : 0;
}

static bool measure_copies(Run *run, const NotebookPlan *controls, Measurement *copies, Error *error) {
    Arena *arena = run->folder->arena;
    const MeasurementPlan *planned = task_controls_plan(controls, CONTROLS_START);
    size_t each = planned->measurement.point_count, count = each * run->scheduler.jobs;
    Program *programs = NEW(arena, Program, count);
    *copies = (Measurement){.name = "jobs", .points = NEW(arena, Point, count), .point_count = count};
    for (size_t i = 0; i < count; i++) {
        programs[i] = planned->programs[i % each];
        copies->points[i] = planned->measurement.points[i % each];
    }
    MeasureRequest request = {programs,
                              {NEW(arena, Pass, 1), 1},
                              planned->spec.repetitions,
                              .work = jobs_work(run, controls),
                              .no_pilot = true};
    if (!scheduler_measure(arena, &run->scheduler, &request, copies, error))
        return false;
    run->quality.calibration = run->scheduler.sampling.calibration;
    summary_derive(arena, &run->quality, copies);
    return folder_forget(run->folder, JOBS_CONTROLS_STEM, error) &&
           measurement_write(run->folder, JOBS_CONTROLS_STEM, copies, error);
}

bool jobs_start(Run *run, const NotebookPlan *controls, Error *error) {
    Folder *folder = run->folder;
    size_t jobs = possible_jobs(run);
    if (run->options->jobs > jobs)
        warnings_add(run->study->warnings, "--jobs %zu: this run has only %zu core%s", run->options->jobs,
                     jobs, jobs == 1 ? "" : "s");
    if (jobs <= 1)
        return true;
    Measurement copies;
    run->scheduler.jobs = jobs;
    if (!measure_copies(run, controls, &copies, error))
        return false;
    const char *finding;
    if (controls_show_disturbance(folder->arena, &run->controls[CONTROLS_START], &copies, &finding)) {
        run->scheduler.jobs = 1;
        warnings_add(run->study->warnings, "--jobs %zu: %s, so this run measures on one core at a time", jobs,
                     finding);
    }
    properties_set(folder->arena, &folder->info, INFO_JOBS,
                   arena_format(folder->arena, "%zu", run->scheduler.jobs));
    properties_set(folder->arena, &folder->info, INFO_JOBS_CONTROLS, finding);
    return true;
}
