// Decides what becomes of each measurement of a study: it is measured, reused from an old run (--reuse), or
// left out (--only). Only those that will be measured are built.
#pragma once

#include "run/reuse.h"
#include "run/run_options.h"

typedef enum { FATE_MEASURED, FATE_REUSED, FATE_LEFT_OUT, FATE_COUNT } Fate;

typedef struct {
    const MeasurementPlan *planned;
    Provenance *record;
    Fate fate;
    const char *obstacle; // why it could not be reused; NULL if that was not asked for
} Selected;

typedef struct {
    Study *study;
    const RunOptions *options;
    Words only;   // the names that --only gives
    Reuse *reuse; // NULL without --reuse
    // The records of the run that is being resumed or repeated. What it left out stays left out.
    ProvenanceList original;
    bool is_settled; // the run is being resumed, and its folder has all that it reuses or leaves out
    ProvenanceList records;
    Selected *list;
    size_t count;
} Selection;

// Call it before any script is added to the study. Unless `seed_given`, the options get the seed of the run
// to reuse.
bool selection_open(Selection *selection, Study *study, RunOptions *options, bool seed_given, Error *error);
// Call it when all scripts are added. It refuses a name of --only that stands for no measurement.
bool selection_finish(Selection *selection, Error *error);
// Puts the measurements that are reused or left out into the folder, with each measurement's provenance.
bool selection_store(Selection *selection, Folder *folder, Error *error);
