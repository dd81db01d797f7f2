// Hands the run's state of sampling to the workers, and takes it back.
#pragma once

#include "scheduler/state.h"

// Creates the shared memory for the jobs, with the run's cores and seed.
SharedMemory *slots_create(const Scheduler *scheduler, const JobList *list, int *descriptor, Error *error);
// Visits a batch. Its workers start on consecutive cores from the scheduler's. The time that they spend
// counts as that of their average, and the first one's gate is kept.
bool slots_visit(Scheduler *scheduler, SharedMemory *shared, int descriptor, const Program *programs,
                 VisitBatch batch, Error *error);
