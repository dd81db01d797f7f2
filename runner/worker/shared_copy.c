// Checks the shared memory against a private copy.
#include "worker/shared_copy.h"

#include "base/hash.h"

#include <string.h>

// Covers all that the runner follows or loops to.
static uint64_t hash_jobs(SharedMemory *shared) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < shared->jobs.count; i++) {
        const Job *job = &SHARED_AT(shared, Job, shared->jobs)[i];
        const Span spans[] = {job->images, job->kept_samples, job->instructions, job->trace_log,
                              job->trace_records};
        hash = hash_bytes(hash, spans, sizeof spans);
    }
    return hash;
}

SharedCopy shared_copy_take(Arena *arena, SharedMemory *shared) {
    return (SharedCopy){
        arena_copy(arena, shared, sizeof *shared),
        SHARED_AT(shared, WorkerSlot, shared->slots)->sampling.calibration,
        arena_copy(arena, SHARED_AT(shared, uint32_t, shared->order), shared->order.count * sizeof(uint32_t)),
        hash_jobs(shared)};
}

static bool is_same(Span a, Span b) {
    return a.distance == b.distance && a.count == b.count;
}

static bool is_intact(const SharedCopy *copy, const WorkerSlot *slot) {
    const Calibration *was = &copy->calibration, *is = &slot->sampling.calibration;
    size_t position = slot->position;
    return slot->core < copy->header->cores.count &&
           (position < copy->header->end || position == NO_POSITION) && is->chain == was->chain &&
           is->gate == was->gate && is->ticks_per_second == was->ticks_per_second &&
           is->calibration_cycles == was->calibration_cycles;
}

bool shared_copy_verify_header(const SharedCopy *copy, SharedMemory *shared) {
    const SharedMemory *header = copy->header;
    size_t next = shared->next;
    bool intact = shared->bytes == header->bytes && is_same(shared->slots, header->slots) &&
                  is_same(shared->passes, header->passes) && is_same(shared->jobs, header->jobs) &&
                  is_same(shared->order, header->order) && shared->trace_mode == header->trace_mode &&
                  shared->end == header->end && next >= header->next && next <= header->end;
    for (size_t i = 0; intact && i < header->slots.count; i++)
        intact = is_intact(copy, &SHARED_AT(shared, WorkerSlot, shared->slots)[i]);
    if (!intact)
        memcpy((void *)shared, header, sizeof *shared);
    return intact;
}

bool shared_copy_verify_jobs(const SharedCopy *copy, SharedMemory *shared) {
    bool intact = hash_jobs(shared) == copy->jobs_hash &&
                  memcmp(copy->order, SHARED_AT(shared, uint32_t, shared->order),
                         shared->order.count * sizeof(uint32_t)) == 0;
    for (size_t i = 0; intact && i < shared->jobs.count; i++) {
        const Job *job = &SHARED_AT(shared, Job, shared->jobs)[i];
        intact = memchr(job->note, 0, sizeof job->note);
        for (size_t pass = 0; intact && pass < job->kept_samples.count; pass++) {
            size_t kept = SHARED_AT(shared, KeptSamples, job->kept_samples)[pass].count;
            intact = kept <= SAMPLES_KEPT && (kept || pass || job->state != JOB_VISITED);
        }
    }
    return intact;
}
