// Chooses the folder of a run, new or resumed, and records in it the options, the machine and the scripts.
#pragma once

#include "run/run_options.h"
#include "run/study.h"

#define LATEST_RUN "results/latest"

// Leaves the folder locked. Resuming is refused if the CPU or a script has changed.
bool run_folder_open(Arena *arena, Study *study, const RunOptions *options, Folder *folder, Error *error);
