// A run in progress: what run.c, which decides what to measure next, shares with task.c, which measures it.
#pragma once

#include "ports/probe.h"
#include "run/learn.h"
#include "run/observer.h"
#include "run/run_options.h"
#include "run/study.h"

typedef struct {
    Study *study;
    const RunOptions *options;
    const Observer *observer;
    Folder *folder;
    LearntCore learnt;
    Scheduler scheduler;
    PmuCheck pmu;
    Measurement controls[CONTROLS_COUNT];
    RunQuality quality;
    CoreStructure structures[MAP_COUNT]; // what the probe's self-tests found
    double done;                         // the fraction of the work
    // What a resumed run had spent before it was interrupted.
    double earlier_measuring_seconds, earlier_waiting_seconds;
    Buffer warned_reasons; // why counters are unavailable, so that each reason is given once
} Run;
