// The runs whose samples a folder holds. Besides its own, those are the earlier runs that it has reused
// measurements from. Each has its info and its controls in the folder, and they alone judge its samples.
#pragma once

#include "records/measurement.h"
#include "records/quality.h"
#include "store/folder.h"

typedef struct {
    Properties info;
    RunQuality quality; // reading sets only its calibration; the rest comes from judging the controls
    Measurement controls[CONTROLS_COUNT];
} SourceRun;

// In all of these, `number` counts the earlier runs from 1, and 0 stands for the folder's own run.

bool earlier_run_read(Folder *folder, size_t number, SourceRun *run, Error *error);
// Whether the file is the info, a control or a self-test of that run.
bool earlier_run_has_file(size_t number, const char *name);
// Copies that run's files into another folder, where it is the earlier run `new_number`.
bool earlier_run_copy(Folder *from, size_t number, Folder *to, size_t new_number, Error *error);
