// Traces each distinct kernel of a measurement once.
#include "scheduler/tracing.h"

#include "analysis/path.h"
#include "analysis/traced.h"
#include "analysis/work_check.h"
#include "base/hash.h"
#include "scheduler/linked_trace.h"
#include "scheduler/slots.h"

#include <math.h>

enum { BATCH_JOBS = 128 }; // bounds the shared memory, in which each job records its calls

// Points that run the same instructions on the same data. The first of them is traced.
typedef struct {
    size_t *points;
    size_t count;
} SamePoints;

typedef struct {
    Arena *arena;
    Scheduler *scheduler;
    const TraceRequest *request;
    Measurement *measurement;
    uint64_t steps;      // taken so far
    LinkedTrace *linked; // while a linked kernel is traced, which is done alone; else NULL
} Tracing;

// The offset, the layout, `ssbd` and `cold` change how fast instructions run, but not which do.
static uint64_t path_key(const Program *program) {
    Kernel kernel = *program->kernel;
    kernel.offset = 0;
    kernel.ssbd = SSBD_UNSET;
    kernel.cold = 0;
    kernel.layout = NO_LAYOUT;
    kernel.place = NULL;
    return hash_number(hash_number(kernel_hash(&kernel), program->images->code_hash),
                       program->executable ? 0 : program->images->listing.count);
}

static uint64_t timed_count(const Point *point) {
    return point->samples->iterations / point->unroll;
}

// Branches that depend on data can change their ways late in a call, as they do halfway through a sorted
// array.
static bool has_prepared_data(const Program *program) {
    bool prepared = program->images->entries[PART_HELPERS];
    for (size_t i = 0; i < program->kernel->data_count; i++)
        prepared |= program->kernel->data[i].fill != FILL_ZERO;
    return prepared;
}

static uint64_t steps_factor(const Program *program) {
    const Executable *executable = program->executable;
    return executable && !executable->arrangement.merged->list.has_shared ? LINKED_STEPS_FACTOR : 1;
}

// What a trace says of a listing with this many instructions.
static ListedTrace read_trace(Arena *arena, SharedMemory *shared, const Job *job, const TraceLog *log,
                              bool has_value) {
    if (!log->count)
        return (ListedTrace){0};
    TraceRecord last = job_trace_record(shared, job, log->count - 1);
    TraceRecord before = log->count > 1 ? job_trace_record(shared, job, log->count - 2) : last;
    return (ListedTrace){has_value ? path_find(arena, log, last, before, job->instructions.count)
                                   : (IndexedPath){0},
                         last.executions};
}

static bool list_linked(const Tracing *tracing, const SamePoints *same, Error *error) {
    Program **programs = NEW(tracing->arena, Program *, same->count);
    for (size_t i = 0; i < same->count; i++)
        programs[i] = &tracing->request->programs[same->points[i]];
    if (!linked_trace_list(tracing->arena, tracing->linked, programs, same->count,
                           tracing->request->sequences, error))
        return false;
    for (size_t i = 0; i < same->count; i++) {
        Point *point = &tracing->measurement->points[same->points[i]];
        point->listing = programs[i]->images->listing;
        point->listing_hash = hash_name(tracing->arena, programs[i]->images->full_hash);
    }
    return linked_trace_record(tracing->arena, tracing->linked, same->points[0], tracing->measurement, error);
}

// If the points differ in where their code lies, and yet most of their work stays where it is, this says so.
static const char *why_unmoved(const Tracing *tracing, const SamePoints *same, const TraceLog *log) {
    const Program *programs = tracing->request->programs, *first = &programs[same->points[0]];
    bool offsets = false, layouts = false;
    for (size_t i = 1; i < same->count; i++) {
        offsets |= programs[same->points[i]].kernel->offset != first->kernel->offset;
        layouts |= programs[same->points[i]].kernel->layout != first->kernel->layout;
    }
    if (!offsets && !layouts)
        return NULL;
    if (!isfinite(tracing->measurement->points[same->points[0]].traced->value))
        return first->executable && first->executable->arrangement.merged->list.has_shared
                   ? "its work may be in a shared library, whose code " UNMOVED_NOTE
                   : NULL;
    const TracedCall *last = &log->calls[log->count - 1],
                     *before = trace_grows(log) ? last - 1 : &(TracedCall){0};
    double all = (double)(last->totals[TRACED_INSTRUCTIONS] - before->totals[TRACED_INSTRUCTIONS]);
    if ((double)last->outside - (double)before->outside > all / 2)
        return "most of its work is in a shared library, whose code " UNMOVED_NOTE;
    if (tracing->linked && !layouts &&
        linked_trace_placed_runs(tracing->linked) * (double)(last->count - before->count) < all / 10)
        return "nearly all of its work is in functions that " UNMOVED_NOTE
               " by `offset` unless `place` names one";
    return NULL;
}

static bool give_results(const Tracing *tracing, const SamePoints *same, SharedMemory *shared, const Job *job,
                         Error *error) {
    Arena *arena = tracing->arena;
    Program *programs = tracing->request->programs;
    TraceLog log = *SHARED_AT(shared, TraceLog, job->trace_log);
    if (job->state != JOB_VISITED || !trace_is_valid(&log))
        log = (TraceLog){.problem = job->images.count > 1 ? TRACE_THREADS : TRACE_LOST};
    log.steps_factor = steps_factor(&programs[same->points[0]]);
    Point *points = tracing->measurement->points, *first = &points[same->points[0]];
    TracedWork work = {.log = &log, .timed = timed_count(first)};
    for (size_t i = 0; i < same->count; i++)
        traced_derive(arena, programs[same->points[i]].kernel, &log, work.timed, &points[same->points[i]]);
    ListedTrace trace = read_trace(arena, shared, job, &log, isfinite(first->traced->value));
    if (tracing->linked) {
        tracing->linked->of_whole = trace;
        if (!list_linked(tracing, same, error))
            return false;
    }
    const char *unmoved = why_unmoved(tracing, same, &log);
    for (size_t i = 0; i < same->count; i++) {
        Point *point = &points[same->points[i]];
        if (tracing->linked)
            trace = linked_trace_of(arena, tracing->linked, &programs[same->points[i]]);
        point->path = path_place(arena, &trace.path, &point->listing);
        point->sequence = point->path.count ? trace.path.sequence : (TraceSequence){0};
        work.kernel = programs[same->points[i]].kernel;
        work.executions = trace.executions;
        work.timed_cycles = sample_cycles(point->samples, &tracing->scheduler->sampling.calibration) *
                            (double)(work.timed * point->unroll);
        if (unmoved)
            point_add_caution(arena, point, unmoved);
        work_check(arena, &work, point);
    }
    return true;
}

static bool trace_batch(Tracing *tracing, const SamePoints *batch, size_t count, Error *error) {
    Program programs[BATCH_JOBS];
    for (size_t i = 0; i < count; i++)
        programs[i] = tracing->request->programs[batch[i].points[0]];
    Image whole = *programs->images;
    if (tracing->linked) {
        whole.listing = tracing->linked->whole.listing;
        programs->images = &whole;
    }
    int descriptor;
    JobList list = {programs, count, &(Passes){0},
                    tracing->request->sequences ? TRACE_WITH_SEQUENCE : TRACE_COUNTS, .slot_count = 1};
    SharedMemory *shared = slots_create(tracing->scheduler, &list, &descriptor, error);
    if (!shared)
        return false;
    Job *jobs = SHARED_AT(shared, Job, shared->jobs);
    shared->traced_steps = tracing->steps;
    shared->order.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        jobs[i].visit.iterations = timed_count(&tracing->measurement->points[batch[i].points[0]]);
        jobs[i].steps_factor = steps_factor(&programs[i]);
        jobs[i].trace_whole_call = tracing->request->whole_calls || has_prepared_data(&programs[i]);
        if (programs[i].kernel->threads == 1)
            SHARED_AT(shared, uint32_t, shared->order)[shared->order.count++] = i;
    }
    Scheduler unchanged = *tracing->scheduler; // tracing is no part of the time spent measuring
    bool traced = slots_visit(&unchanged, shared, descriptor, programs,
                              (VisitBatch){.end = shared->order.count, .workers = 1}, error);
    for (size_t i = 0; traced && i < count; i++)
        traced = give_results(tracing, &batch[i], shared, &jobs[i], error);
    tracing->steps = shared->traced_steps;
    shared_memory_destroy(shared, descriptor);
    return traced;
}

static bool trace_linked(Tracing *tracing, const SamePoints *same, Error *error) {
    Arena scratch = {0};
    LinkedTrace linked = {0};
    tracing->linked = &linked;
    bool traced = whole_listing_make(&scratch, tracing->request->programs[same->points[0]].executable,
                                     &linked.whole, error) &&
                  trace_batch(tracing, same, 1, error);
    tracing->linked = NULL;
    arena_free(&scratch);
    return traced;
}

bool tracing_trace(Arena *arena, Scheduler *scheduler, const TraceRequest *request, Measurement *measurement,
                   Error *error) {
    Tracing tracing = {arena, scheduler, request, measurement, 0, NULL};
    Arena scratch = {0};
    SamePoints *distinct = NEW(&scratch, SamePoints, measurement->point_count);
    size_t count = 0;
    Map known = {0};
    for (size_t i = 0; i < measurement->point_count; i++) {
        if (!measurement->points[i].sample_count)
            continue;
        void **slot = map_slot(&scratch, &known, path_key(&request->programs[i]));
        if (!*slot)
            *slot = &distinct[count++];
        SamePoints *same = *slot;
        *PUSH(&scratch, same->points, same->count) = i;
    }
    bool traced = true;
    size_t all = count;
    count = 0;
    for (size_t i = 0; traced && i < all; i++) {
        if (request->programs[distinct[i].points[0]].executable)
            traced = trace_linked(&tracing, &distinct[i], error);
        else
            distinct[count++] = distinct[i];
    }
    for (size_t first = 0; traced && first < count; first += BATCH_JOBS)
        traced = trace_batch(&tracing, distinct + first,
                             count - first < BATCH_JOBS ? count - first : BATCH_JOBS, error);
    arena_free(&scratch);
    return traced;
}
