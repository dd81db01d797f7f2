// A whole run as its folder holds it: the controls, and each notebook's measurements with their raw samples.
#pragma once

#include "store/earlier_runs.h"
#include "store/measurement_files.h"
#include "store/run_info.h"

typedef struct {
    const char *name;
    Measurement *measurements;
    size_t measurement_count;
} StoredNotebook;

typedef struct {
    Folder folder;
    RunQuality quality; // reading sets only its calibration; the rest comes from judging the controls
    Measurement controls[CONTROLS_COUNT];
    SourceRun *earlier; // the runs that it has reused measurements from, the oldest first
    size_t earlier_count;
    StoredNotebook *notebooks;
    size_t notebook_count;
} StoredRun;

// Reads everything that the manifest lists. run->folder must be open. The points have no estimates yet.
bool stored_run_read(StoredRun *run, Error *error);
// Frees the notebooks' samples, which are most of a large run's memory. It must be called before the folder's
// arena is freed, even if reading failed.
void stored_run_free_samples(StoredRun *run);
// Reads one measurement with its trace and its probed values.
bool stored_run_read_measurement(Folder *folder, const char *stem, Measurement *measurement, Error *error);
// The info and the quality of the run that took a point, by the point's `earlier_run`.
const Properties *stored_run_info(const StoredRun *run, size_t earlier_run);
const RunQuality *stored_run_quality(const StoredRun *run, size_t earlier_run);
// Writes the files that depend on estimates: the points' statuses, the summaries, and the calibration's
// error. They were written as each measurement ended, but the gate's final floor and the closing controls can
// change them.
bool stored_run_write_estimates(StoredRun *run, Error *error);
