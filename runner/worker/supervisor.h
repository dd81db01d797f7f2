// Starts workers until a batch of the jobs in the shared memory's `order` have been visited. A job that
// crashes its worker or times out is marked as failed, and a new worker goes on with the next.
#pragma once

#include "worker/shared_memory.h"

typedef struct {
    double timeout_seconds; // for one call of a kernel
    // Called several times a second, with the first slot. Returning false stops the work.
    bool (*pulse)(void *context, const WorkerSlot *slot);
    void *context;
} Supervision;

// Work of the runner's own, to be done once if a visit finds every core busy. Nothing is measured meanwhile.
typedef struct {
    bool (*perform)(void *context, Error *error); // NULL if there is none, and once it has been done
    void *context;
    double seconds; // that it took
} SpareWork;

// Some consecutive positions of the order, and how to visit them.
typedef struct {
    size_t first, end;
    size_t workers;   // how many run at once, in the first slots
    SpareWork *spare; // or NULL; it is for one worker only
} VisitBatch;

// `programs` has one program for each job. Their listings are used to name an instruction that faults.
bool supervisor_run(SharedMemory *shared, int descriptor, const Program *programs,
                    const Supervision *supervision, VisitBatch batch, Error *error);
