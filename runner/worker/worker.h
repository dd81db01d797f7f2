// A worker's state: its locked cores, its loaded job and its open counters. It is the Executor through which
// the sampler reaches the real machine.
#pragma once

#include "sampling/reference.h"
#include "worker/shared_memory.h"
#include "worker/thread_group.h"

typedef struct {
    ThreadGroup threads;
    SharedMemory *shared;
    WorkerSlot *slot;
    Job *job; // loaded, or NULL
    LockedCore core;
    CounterGroup group;    // empty when nothing is counted
    uint64_t latest_ticks; // of the job's last call

    // The arguments and results of the function that the threads are running.
    uint64_t iterations;
    bool empty;                      // call the empty entry in place of the kernel
    bool before;                     // the reference loops are timed before a sample, and not after it
    CounterValues counter_values[2]; // before and after the call
    struct {
        _Alignas(128) uint64_t ticks;
        uint64_t stack_pointer;
        ReferenceTicks reading;
        uint64_t cursors[MAX_BUFFERS];
    } results[MAX_THREADS];
} Worker;

// Waits until `count` cores are this worker's alone, and pins it to the first.
void worker_lock_cores(Worker *worker, size_t count);
Executor worker_executor(Worker *worker);
// Sets the thread's registers for a call with this count, runs the kernel's `setup`, and returns the context.
void *worker_prepare_call(const Worker *worker, size_t thread, uint64_t count);
// Loads worker->job and runs its C `setup`.
bool worker_load(Worker *worker);
