// Copies the state of sampling into each worker's slot, and merges the slots afterwards.
#include "scheduler/slots.h"

#include <math.h>

SharedMemory *slots_create(const Scheduler *scheduler, const JobList *list, int *descriptor, Error *error) {
    SharedMemory *shared = shared_memory_create(list, descriptor, error);
    if (shared) {
        shared->cores = scheduler->host->cores;
        shared->seed = scheduler->seed;
    }
    return shared;
}

bool slots_visit(Scheduler *scheduler, SharedMemory *shared, int descriptor, const Program *programs,
                 VisitBatch batch, Error *error) {
    if (batch.first == batch.end)
        return true;
    WorkerSlot *slots = SHARED_AT(shared, WorkerSlot, shared->slots);
    SamplerState *sampling = &scheduler->sampling;
    batch.workers = batch.workers < batch.end - batch.first ? batch.workers : batch.end - batch.first;
    batch.spare = batch.workers == 1 ? batch.spare : NULL;
    for (size_t i = 0; i < shared->slots.count; i++) {
        slots[i].sampling = *sampling;
        slots[i].core = (scheduler->core + i) % scheduler->host->cores.count;
        slots[i].position = NO_POSITION;
    }
    if (!supervisor_run(shared, descriptor, programs, &scheduler->supervision, batch, error))
        return false;
    double waited = 0, measured = 0, done = sampling->patience.done;
    for (const WorkerSlot *slot = slots; slot < slots + batch.workers; slot++) {
        waited += slot->sampling.patience.spent_seconds / (double)batch.workers;
        measured += slot->sampling.measuring_seconds / (double)batch.workers;
        done += slot->sampling.patience.done - sampling->patience.done;
    }
    *sampling = slots->sampling;
    sampling->patience.spent_seconds = waited;
    sampling->patience.done = fmin(done, 1);
    sampling->measuring_seconds = measured;
    scheduler->core = slots->core;
    return true;
}
