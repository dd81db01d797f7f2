// Takes one measurement of a run, with its models and its probe, and stores it.
#pragma once

#include "run/run_state.h"

// A measurement that the run still has to take.
typedef struct {
    const char *name; // NOTEBOOK/MEASUREMENT
    const char *stem; // of its files
    MeasurementPlan *planned;
    size_t repetitions;
    double work; // in points of typical cost
    // Set once it is measured: how many points were noisy, and the gate's floor by which they were judged.
    size_t noisy;
    double floor_cycles;
} Task;

// With `again`, the new samples replace the stored ones only if fewer points are noisy.
bool task_measure(Run *run, Task *task, bool again, Error *error);
// The measurement of lua/controls.lua that a set of controls takes.
MeasurementPlan *task_controls_plan(const NotebookPlan *controls, size_t set);
// Measures one set of controls, or reads it if the folder has it and `again` is false. Then sets run->quality
// from all the sets so far.
bool task_take_controls(Run *run, const NotebookPlan *controls, size_t set, bool again, Error *error);
// Sets task->noisy afresh, by judging its stored samples against the gate's present floor.
bool task_recount_noisy(const Run *run, Task *task, Error *error);
size_t task_count_noisy(const Measurement *measurement);
// The work of timing the points, in points of typical cost.
double task_sampling_work(const Run *run, const MeasurementPlan *planned);
// How many different loops of the measurement the probe will time.
size_t task_probed_loops(const Run *run, const MeasurementPlan *planned);
// Brings the run's info up to date, and commits the folder.
bool task_commit(Run *run, Error *error);
