// Shows how far a run has got, and stops it when the user interrupts. On a terminal, progress is one line
// that is redrawn; in a log it is a new line every ten seconds.
#pragma once

#include "run/observer.h"

typedef struct {
    double start, measurement_start, last_line; // times, by clock_seconds
    char name[256];                             // of the measurement being taken
    bool silent;                                // only warnings are shown
    bool told_blocked;
    double seconds_left; // 0 until it can be estimated
} Progress;

// Once the watchdog has a signal, the observer stops the run at its next pulse.
Observer progress_start(Progress *progress, bool silent);
// Says that other runs have locked every core, the first time that `blocked` is true.
void progress_tell_blocked(bool blocked, bool *told);
