// The run that --reuse names: which of its measurements a new run can take over, and copying those.
#pragma once

#include "run/study.h"
#include "store/earlier_runs.h"
#include "store/provenance.h"

// One of the runs whose samples the old folder holds.
typedef struct {
    SourceRun run;
    const char *problem; // why its samples cannot be reused, or NULL
    size_t new_number;   // among the new folder's earlier runs; 0 if the new folder has nothing of it
} ReusedRun;

typedef struct {
    Folder folder;
    ProvenanceList provenance;
    ReusedRun *runs; // by their numbers in the old folder, where 0 is its own
    size_t run_count;
    const char *problem; // why nothing can be reused, or NULL
} Reuse;

// Fails if the path is not that of a finished run. The folder is only ever read, and a link to it may change
// afterwards.
bool reuse_open(Arena *arena, const char *path, Reuse *reuse, Error *error);
// Sets reuse->problem unless the study's machine, this program and the seed are the old run's.
void reuse_check_run(Reuse *reuse, Study *study, uint64_t seed);
// Why the stored measurement cannot stand for the planned one, or NULL if it can. `conditions` are the
// planned one's, with the tools' versions.
const char *reuse_obstacle(Reuse *reuse, const NotebookPlan *plan, const MeasurementPlan *planned,
                           const Kernel *kernels, const Properties *conditions);
// Copies the records' measurements into `folder`, with the info and the controls of the runs that took them,
// and sets the records' `earlier_run`.
bool reuse_copy(Reuse *reuse, Provenance *const *records, size_t count, Folder *folder, Error *error);
