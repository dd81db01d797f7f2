// The memory that the runner shares with its workers. It has a job for each point: the runner fills in the
// code and data, and a worker fills in the samples. A worker maps the memory at another address, so it holds
// no pointers.
#pragma once

#include "code/build.h"
#include "counters/passes.h"
#include "host/cores.h"
#include "records/trace.h"
#include "sampling/sampler.h"

#include <stdatomic.h>

// An array in the shared memory: its distance in bytes from the start, and its number of items.
typedef struct {
    size_t distance, count;
} Span;

// The next five types are copies of Segment, Import, Image, Data and Check, with spans for pointers.
typedef struct {
    uint64_t address, size;
    Span bytes; // empty for zeros
} JobSegment;

typedef struct {
    uint64_t slot;
    Span name;
} JobImport;

typedef struct {
    uint64_t base, code_end, end, first_byte, entries[PART_COUNT], empty_entry;
    int counter;
    bool is_unplaced;
    ExtraRegisters extra_registers;
    Span segments, imports;
} JobImage;

typedef struct {
    uint64_t address, size, stride;
    Fill fill;
    bool huge;
    int cursor; // a register, or -1
    Span pattern;
} JobData;

typedef struct {
    Check check;
    Span name;
} JobCheck;

// An instruction of the first thread's listing.
typedef struct {
    uint32_t address;
    uint8_t size;
    bool understood; // objdump knew it, so its size is right
    bool untimed;    // it is in `setup` or `teardown`
} JobInstruction;

typedef enum { JOB_PENDING, JOB_VISITED, JOB_SKIPPED, JOB_FAILED } JobState;

typedef struct {
    KernelFields fields; // the kernel's; text fields are valid only in a worker, after job_attach_texts
    Span texts;          // a Span for each row of kernel_field_table, empty unless it is a text that is set
    uint64_t expected_trips; // of the call after which the checks are made
    bool isolated;           // it could change its process, so the next job gets a new worker
    bool linked;             // its worker is its own program
    bool solitary;           // it may use what cores share, so no other job is measured beside it
    Span images, data, checks;

    Visit visit;   // the first visit chooses its iterations
    bool examined; // its checks have passed, and its iterations are chosen
    bool revised;  // they have been checked against the samples of a visit
    JobState state;
    char note[640]; // why it is skipped or failed
    double visit_seconds;
    bool chase_restarts; // every sample starts its pointer chase at the same place
    Span kept_samples;   // one for each pass

    // These are empty unless the job is to be traced.
    Span instructions, trace_log;
    Span trace_records;    // see job_trace_record
    uint64_t steps_factor; // by which its budget of steps is multiplied
    bool trace_whole_call; // even if shorter calls agree with each other
} Job;

// Whether jobs are traced in place of being timed, and what is recorded of them.
typedef enum { TRACE_NOTHING, TRACE_COUNTS, TRACE_WITH_SEQUENCE } TraceMode;

// What a worker's signal handler saw.
typedef struct {
    int signal, code; // as siginfo_t has them
    bool returned;    // the instruction's address came from a return
    // The signal handler inherits the kernel's alignment-check flag, so even a vector store must be aligned.
    _Alignas(16) uint64_t instruction;
    uint64_t address; // that the instruction touched
} Fault;

#define NO_POSITION SIZE_MAX

// What one worker after another shares with the runner. A run has a slot for each worker that it runs at
// once.
typedef struct {
    _Alignas(128) _Atomic pid_t worker;
    SamplerState sampling;
    size_t core; // the index of the core on which the last worker found quiet

    atomic_size_t position;     // the place in `order` of the job being visited, or NO_POSITION
    atomic_uint_fast64_t calls; // goes up before and after each call, so it is odd while a kernel runs
    atomic_uchar blocked;       // other runs have locked every core; no bool, since a kernel may overwrite it
    uint64_t count;             // of the latest call
    unsigned char started;      // the worker has reached worker_main
    Fault fault;
} WorkerSlot;

typedef struct {
    size_t bytes;
    pid_t parent;
    Cores cores;
    uint64_t seed;
    Span slots, passes, jobs;
    Span order; // the indexes of the jobs to visit
    TraceMode trace_mode;
    uint64_t traced_steps; // in the whole measurement
    bool piloting;         // these are the pilot visits, which take only the first pass
    double visit_share;    // the share of the work that one visit is, for pacing the patience
    // Workers take the positions in `order` from `next` up to `end`.
    atomic_size_t next;
    size_t end;
} SharedMemory;

// How the note of a job starts if its kernel left the stack pointer outside its stack.
#define WRECKED_STACK "it left the stack pointer outside its stack,"

// The descriptor through which a worker receives the shared memory.
enum { SHARED_MEMORY_DESCRIPTOR = 3 };

#define SHARED_AT(shared, type, span) ((type *)(void *)((char *)(shared) + (span).distance))

typedef struct {
    const Program *programs;
    size_t count;
    const Passes *passes;
    TraceMode trace_mode;
    size_t slot_count;
} JobList;

// Makes a job of each program that has images.
SharedMemory *shared_memory_create(const JobList *list, int *descriptor, Error *error);
SharedMemory *shared_memory_attach(int descriptor);
void shared_memory_destroy(SharedMemory *shared, int descriptor);
// Points the text fields in job->fields at their copies in this mapping of the memory.
void job_attach_texts(SharedMemory *shared, Job *job);
// Where the traced call with this index is recorded. Only the last two calls keep their records.
TraceRecord job_trace_record(SharedMemory *shared, const Job *job, size_t index);
// Sets the job's state and note. Returns false, for `return job_stop(...)`.
bool job_stop(Job *job, JobState state, const char *format, ...) __attribute__((format(printf, 3, 4)));
