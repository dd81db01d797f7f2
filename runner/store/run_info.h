// The keys of run.csv that the runner reads back.
#pragma once

#include "records/calibration.h"
#include "store/folder.h"

// With --jobs: how many there were, and what the controls showed of them.
#define INFO_JOBS "jobs"
#define INFO_JOBS_CONTROLS "jobs_controls"

// Why the gate's floor may be wrong, and why the gate never opened. In most runs both are empty.
#define INFO_GATE_DOUBT "gate_doubt"
#define INFO_GATE_PROBLEM "gate_problem"

// Whether every measurement and the closing controls have been taken.
bool run_info_is_complete(const Folder *folder);
// The setters change folder->info; folder_commit writes it.
void run_info_set_complete(Folder *folder);
void run_info_set_calibration(Folder *folder, const Calibration *calibration);
bool run_info_get_calibration(const Folder *folder, Calibration *calibration, Error *error);
// The same for the info of any run. `path` names its file in messages.
bool run_info_parse_calibration(const Properties *info, const char *path, bool format_1,
                                Calibration *calibration, Error *error);
// The NOP loop of that name. An unknown name gives the first, which is the only one that format 1 had.
Reference run_info_gate_named(const char *name);
