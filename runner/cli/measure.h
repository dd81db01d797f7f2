// Measures scripts into a run folder, for the commands `run`, `ab`, `instruction`, `asm` and `rerun`.
#pragma once

#include "cli/options.h"
#include "run/run_options.h"
#include "run/study.h"

typedef struct {
    char *const *scripts;
    size_t script_count;
    const SourceTree **trees; // NULL, or for each script what study_add takes
    const char *text;         // NULL, or the only script's text, which is then in no file
    RunOptions options;
    bool silent; // no progress is shown, and no report will be drawn
    bool seed_given;
    KernelScreen screen; // for the scripts' kernels
} RunRequest;

// The scripts are the command's operands. `command_name` is the command that run.csv records.
RunRequest measure_request(Arguments *arguments, const char *command_name);
// Sets the options that shaped the folder's run. They must be such as the command line would accept.
bool measure_recall_options(const Folder *folder, RunOptions *options, Error *error);
// `folder` receives the run's path.
bool measure_scripts(Arena *arena, RunRequest *request, const char **folder, Error *error);
