// Decides how many cores a run measures on at once.
#pragma once

#include "run/run_state.h"

// The work of the check that jobs_start makes.
double jobs_work(const Run *run, const NotebookPlan *controls);
// Gives the scheduler the jobs that were asked for, unless the controls read otherwise side by side than they
// did alone. The opening controls must have been taken.
bool jobs_start(Run *run, const NotebookPlan *controls, Error *error);
