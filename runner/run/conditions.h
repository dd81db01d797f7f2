// A measurement's conditions: all that its script and its tools contribute to its results, as keys with
// values. A stored measurement can stand for a planned one only if their conditions are equal.
#pragma once

#include "run/run_options.h"
#include "run/study.h"

// The conditions that follow from the script alone, before the kernels are built. No tool is run, so the
// tools' keys have no values yet.
Properties conditions_of(Arena *arena, const MeasurementPlan *planned, const Kernel *kernels,
                         const RunOptions *options);
// Asks each tool that the conditions name for its version.
void conditions_add_versions(Study *study, Properties *conditions);
// Adds the hash of each file that the measurement's programs were built from.
void conditions_add_inputs(Arena *arena, const NotebookPlan *plan, const MeasurementPlan *planned,
                           Properties *conditions);
// The paths of those files.
Words conditions_inputs(Arena *arena, const Properties *conditions);
// What has changed since the stored conditions, as in "its counters have changed"; or NULL if nothing has.
// The files that `stored` names are looked for in `tree`, and hashed again.
const char *conditions_changed(Arena *arena, const Properties *stored, const Properties *present,
                               const SourceTree *tree);
