// What the user has chosen for a run.
#pragma once

#include "store/folder.h"

#define MAX_SEED (INT64_C(1) << 53)

typedef struct {
    const char *folder; // NULL for a new one under results/
    bool resume;
    bool quick;
    bool skip_probe; // ports are only counted and modelled, which saves the seconds that the probe's
                     // self-test takes
    int cpu;         // negative for whichever allowed CPU is quiet
    size_t jobs;     // how many cores measure at once; 0 is the same as 1
    uint64_t seed;
    size_t repetitions;       // 0 leaves them to the scripts and the pilot visits
    double patience_seconds;  // how long the run may wait for a quiet core in all; negative for the default
    double timeout_seconds;   // for one call of a kernel
    const char *only, *reuse; // the arguments of those options, or NULL
    Folder *repeated;         // the run that `rerun` repeats, or NULL
    const char *paper;
    const char *command; // as run.csv records it
} RunOptions;
