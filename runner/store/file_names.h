// The names of a run folder's files, relative to the folder. docs/run-folder.md says what each one holds.
#pragma once

#include "records/quality.h"

#define INFO_FILE "run.csv"
#define MANIFEST_FILE "manifest.csv"
#define PROVENANCE_FILE "provenance.csv"
#define CLAIMS_FILE "claims.csv"
#define INSTRUCTIONS_FILE "instructions.csv"
#define REPORT_FILE "report.pdf"
#define COMPARISON_FILE "comparison.pdf"

// Each notebook has a folder of its name, so a name that a file beside it could have is not allowed.
bool stored_notebook_name_is_valid(const char *notebook);
const char *stored_script_name(Arena *arena, const char *notebook);
const char *stored_module_name(Arena *arena, const char *notebook, const char *module_file);
// The notebook whose script has this name, or NULL if the file is not a script.
const char *stored_notebook_of_script(Arena *arena, const char *name);

// A measurement has one file of each kind. Only one that was probed has FILE_PROBE, and only one that was
// traced has FILE_TRACE and FILE_PATH, and only one with linked kernels has FILE_FUNCTIONS. FILE_GENERATED is
// for kernels with `latency` or `throughput`, and FILE_UNGATED for points that did without the gate.
typedef enum {
    FILE_AXES,
    FILE_COUNTERS,
    FILE_POINTS,
    FILE_SAMPLES,
    FILE_LISTINGS,
    FILE_MODEL,
    FILE_SUMMARY,
    FILE_PROBE,
    FILE_TRACE,
    FILE_PATH,
    FILE_FUNCTIONS,
    FILE_GENERATED,
    FILE_UNGATED,
} MeasurementFile;

// The names of one measurement's files all start with its stem, such as "sums/times.".
const char *stored_stem(Arena *arena, const char *notebook, const char *measurement);
extern const char *const stored_control_stems[CONTROLS_COUNT];
#define JOBS_CONTROLS_STEM "controls-jobs-"
// The stem of the probe's trials for the measurement that has `stem`.
const char *stored_trials_stem(Arena *arena, const char *stem);
// The stem of the probe's self-test, or of the second self-test that a resumed run may need. With `wide`, it
// is the self-test for 512-bit code.
const char *stored_selftest_stem(bool wide, bool second);
const char *stored_file_name(Arena *arena, const char *stem, MeasurementFile kind);
// The same within the notebook's own folder, such as "times.points.csv", for a report to refer to.
const char *stored_short_name(Arena *arena, const char *measurement, MeasurementFile kind);
// The measurement of the notebook whose points are in the file of this name; NULL for any other file.
const char *stored_measurement_of_points(Arena *arena, const char *notebook, const char *name);
// Whether the file belongs to the measurement that has this stem.
bool stored_is_csv_of(const char *name, const char *stem);
