// Measures all the points of a measurement.
#include "scheduler/scheduler.h"

#include "analysis/summary.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/text.h"
#include "scheduler/repetitions.h"
#include "scheduler/slots.h"
#include "scheduler/waiver.h"

#include <math.h>
#include <string.h>

typedef struct {
    double pilot_cycles[PILOTS * SAMPLES_KEPT];
    size_t pilot_cycle_count;
    size_t first_repetitions, repetitions; // as the pilots chose them, and as they are planned now
    bool branchy;
    size_t sample_capacity; // of the point's array of samples
    WaiverEvidence evidence;
} PointSchedule;

// A measurement in progress.
typedef struct {
    Arena *arena;
    Scheduler *scheduler;
    const MeasureRequest *request;
    Measurement *measurement;
    SharedMemory *shared;
    int descriptor;       // of the shared memory
    PointSchedule *plans; // one for each point
    Map unstable_kernels; // by name: those that were unstable at some point
    Random random;
    uint32_t samples_kept;
} Schedule;

static Job *job_of(const Schedule *schedule, size_t index) {
    return &SHARED_AT(schedule->shared, Job, schedule->shared->jobs)[index];
}

static KeptSamples *kept_samples_of(const Schedule *schedule, size_t index) {
    return SHARED_AT(schedule->shared, KeptSamples, job_of(schedule, index)->kept_samples);
}

// With several jobs at once, moves those that must run alone to the end. Returns how many come before them.
static size_t put_solitary_last(const Schedule *schedule) {
    uint32_t *order = SHARED_AT(schedule->shared, uint32_t, schedule->shared->order);
    size_t count = 0;
    for (size_t i = 0; schedule->scheduler->jobs > 1 && i < schedule->shared->order.count; i++) {
        uint32_t index = order[i];
        if (!job_of(schedule, index)->solitary) {
            order[i] = order[count];
            order[count++] = index;
        }
    }
    return count;
}

// The share of the measurement that is still to do is spread over the visits that are planned now.
static void pace(Schedule *schedule, size_t repetition) {
    double left = 0;
    for (size_t i = 0; i < schedule->measurement->point_count; i++) {
        const PointSchedule *plan = &schedule->plans[i];
        if (schedule->measurement->points[i].status >= STATUS_SKIPPED)
            continue;
        left += schedule->shared->piloting
                    ? (double)repetitions_expected_visits(schedule->request->repetitions, plan->branchy,
                                                          schedule->scheduler->quick)
                    : fmax(0, (double)plan->repetitions - (double)repetition);
    }
    schedule->shared->visit_share = (1 - schedule->scheduler->sampling.patience.done) / fmax(left, 1);
}

static void consider_waiver(Schedule *schedule, size_t index) {
    Point *point = &schedule->measurement->points[index];
    WaiverEvidence *evidence = &schedule->plans[index].evidence;
    GateWaiver waiver;
    if (point->waiver || point->threads > 1)
        return;
    waiver_add_visit(evidence, kept_samples_of(schedule, index));
    if (waiver_is_due(evidence, &waiver)) {
        point->waiver = arena_copy(schedule->arena, &waiver, sizeof waiver);
        job_of(schedule, index)->visit.ungated = true;
    }
}

// Visits each point that needs this repetition and has not been skipped or failed, in a new order and from
// new processes. The indexes of the visited points stay in shared->order.
static bool visit_all(Schedule *schedule, size_t repetition, Error *error) {
    SharedMemory *shared = schedule->shared;
    Scheduler *scheduler = schedule->scheduler;
    const MeasureRequest *request = schedule->request;
    uint32_t *order = SHARED_AT(shared, uint32_t, shared->order);
    shared->order.count = 0;
    for (uint32_t i = 0; i < schedule->measurement->point_count; i++)
        if (schedule->measurement->points[i].status < STATUS_SKIPPED &&
            (shared->piloting || repetition < schedule->plans[i].repetitions))
            order[shared->order.count++] = i;
    random_shuffle(&schedule->random, order, shared->order.count);
    pace(schedule, repetition);
    size_t together = put_solitary_last(schedule);
    if (scheduler->jobs > 1) // so that even a lone point's repetitions are spread over the cores
        scheduler->core = (scheduler->core + 1) % scheduler->host->cores.count;
    const VisitBatch batches[] = {{0, together, scheduler->jobs, NULL},
                                  {together, shared->order.count, 1, repetition ? request->spare : NULL}};
    for (size_t i = 0; i < COUNT_OF(batches); i++)
        if (!slots_visit(scheduler, shared, schedule->descriptor, request->programs, batches[i], error))
            return false;
    for (size_t i = 0; i < shared->order.count; i++) {
        const Job *job = job_of(schedule, order[i]);
        Point *point = &schedule->measurement->points[order[i]];
        if (job->state != JOB_VISITED) {
            point->status = job->state == JOB_SKIPPED ? STATUS_SKIPPED : STATUS_FAILED;
            point->note = arena_text(schedule->arena, job->note);
            point->sample_count = 0;
        } else {
            consider_waiver(schedule, order[i]);
        }
    }
    return true;
}

static bool run_pilots(Schedule *schedule, Error *error) {
    SharedMemory *shared = schedule->shared;
    const MeasureRequest *request = schedule->request;
    for (size_t i = 0; i < schedule->measurement->point_count; i++) {
        PointSchedule *plan = &schedule->plans[i];
        plan->repetitions = plan->first_repetitions = request->repetitions;
        plan->branchy = job_of(schedule, i)->visit.varies =
            repetitions_is_branchy(&schedule->measurement->points[i].listing);
    }
    shared->piloting = true;
    for (size_t round = 0;
         !request->no_pilot && round < repetitions_pilots(request->repetitions, schedule->scheduler->quick);
         round++) {
        if (!visit_all(schedule, 0, error))
            return false;
        for (size_t i = 0; i < schedule->measurement->point_count; i++) {
            if (schedule->measurement->points[i].status >= STATUS_SKIPPED)
                continue;
            PointSchedule *plan = &schedule->plans[i];
            KeptSamples *kept = kept_samples_of(schedule, i);
            for (size_t j = 0; j < kept->count; j++)
                plan->pilot_cycles[plan->pilot_cycle_count++] =
                    sample_cycles(&kept->raw[j].sample, &schedule->scheduler->sampling.calibration);
            kept->dropped[DROP_SETTLING] += kept->count; // a pilot's samples are not part of the result
            plan->repetitions = plan->first_repetitions =
                request->repetitions ? request->repetitions
                                     : repetitions_at_first(plan->pilot_cycles, plan->pilot_cycle_count,
                                                            job_of(schedule, i)->visit_seconds, plan->branchy,
                                                            schedule->scheduler->quick);
        }
    }
    shared->piloting = false;
    return true;
}

// Appends the samples of the visit that was just made to the point's own.
static void collect_samples(Schedule *schedule, size_t index, size_t repetition) {
    Point *point = &schedule->measurement->points[index];
    const Passes *passes = &schedule->request->passes;
    PointSchedule *plan = &schedule->plans[index];
    size_t per_repetition = passes->count * SAMPLES_KEPT;
    if (point->sample_count + per_repetition > plan->sample_capacity) {
        plan->sample_capacity = (plan->sample_capacity ? 2 * repetition : plan->repetitions) * per_repetition;
        Sample *samples = NEW(schedule->arena, Sample, plan->sample_capacity);
        if (point->sample_count)
            memcpy(samples, point->samples, point->sample_count * sizeof *samples);
        point->samples = samples;
    }
    memset(point->dropped, 0, sizeof point->dropped); // the worker's counts are running totals
    for (size_t pass = 0; pass < passes->count; pass++) {
        const KeptSamples *kept = &kept_samples_of(schedule, index)[pass];
        for (size_t i = 0; i < kept->count; i++) {
            const RawSample *raw = &kept->raw[i];
            Sample *sample = &point->samples[point->sample_count++];
            *sample = raw->sample;
            sample->repetition = (uint32_t)repetition;
            sample->pass = (uint16_t)pass;
            sample->index = (uint16_t)i;
            sample->iterations *= point->unroll;
            sample->order = schedule->samples_kept++;
            sample->counts = raw->counted ? arena_copy(schedule->arena, raw->counts,
                                                       passes->list[pass].count * sizeof(Count))
                                          : NULL;
        }
        for (Drop reason = 0; reason < DROP_COUNT; reason++)
            point->dropped[reason] += kept->dropped[reason];
    }
    if (repetition) // the trace may have added to the note since
        return;
    if (job_of(schedule, index)->visit.superlinear)
        point->metric_note =
            "its time grows faster than its count of iterations, so the result depends on the "
            "count that the runner chose; fix it with `iterations`";
    if (job_of(schedule, index)->chase_restarts)
        point->metric_note = CHASE_RESTARTS;
}

static uint64_t kernel_key(const Schedule *schedule, size_t index) {
    const char *name = schedule->measurement->points[index].kernel;
    return hash_text(HASH_START, name ? name : "");
}

// How many repetitions a point should have, judging by the `done` that it has had. It also notes an unstable
// kernel.
static size_t wanted_repetitions(Schedule *schedule, size_t index, size_t done) {
    Arena scratch = {0};
    Point point = schedule->measurement->points[index];
    RunQuality quality = {schedule->scheduler->sampling.calibration,
                          .calibration_error = MIN_CALIBRATION_ERROR};
    summary_derive(&scratch, &quality, &(Measurement){.points = &point, .point_count = 1});
    const Estimate *cycles = point_estimate(&point, "cycles", ORIGIN_CALIBRATED);
    size_t wanted = repetitions_wanted(cycles, done);
    if (cycles->status == STATUS_UNSTABLE) // only the keys matter
        *map_slot(schedule->arena, &schedule->unstable_kernels, kernel_key(schedule, index)) = schedule;
    arena_free(&scratch);
    return wanted;
}

// Updates the planned repetitions of the points that were just visited. A branchy kernel with several speeds
// at one point may have a rare speed at its other points too, so those also get more repetitions.
static void plan_repetitions(Schedule *schedule, size_t done, bool may_extend) {
    const uint32_t *order = SHARED_AT(schedule->shared, uint32_t, schedule->shared->order);
    for (size_t i = 0; i < schedule->shared->order.count; i++) {
        PointSchedule *plan = &schedule->plans[order[i]];
        if (!may_extend)
            plan->repetitions = plan->first_repetitions;
        else if (done == plan->repetitions)
            plan->repetitions = wanted_repetitions(schedule, order[i], done);
    }
    for (size_t i = 0; may_extend && i < schedule->shared->order.count; i++) {
        PointSchedule *plan = &schedule->plans[order[i]];
        if (plan->branchy && map_get(&schedule->unstable_kernels, kernel_key(schedule, order[i])) &&
            plan->repetitions < UNSTEADY_REPETITIONS)
            plan->repetitions = UNSTEADY_REPETITIONS;
    }
}

// The clock against which extra repetitions are charged. Waiting for a quiet core counts at a quarter of its
// length, so that on a busy core they do not use up the patience, which is the run's time for waiting.
static double charged_seconds(const Schedule *schedule) {
    const SpareWork *spare = schedule->request->spare;
    return clock_seconds() - 0.75 * schedule->scheduler->sampling.patience.spent_seconds -
           (spare ? spare->seconds : 0);
}

// Extra repetitions are those beyond the number that the pilots chose. They end when their time is up, which
// does not depend on their results. They also end when the patience does, because repetitions taken without
// waiting would only outnumber the quiet ones.
static bool run_repetitions(Schedule *schedule, Error *error) {
    SharedMemory *shared = schedule->shared;
    const uint32_t *order = SHARED_AT(shared, uint32_t, shared->order);
    double extra_seconds = schedule->request->repetitions ? 0 : schedule->request->extra_seconds;
    size_t done = 0;
    do {
        double start = charged_seconds(schedule);
        size_t extra_visits = 0;
        if (!visit_all(schedule, done, error))
            return false;
        for (size_t i = 0; i < shared->order.count; i++) {
            extra_visits += done >= schedule->plans[order[i]].first_repetitions;
            if (schedule->measurement->points[order[i]].status < STATUS_SKIPPED)
                collect_samples(schedule, order[i], done);
        }
        done++;
        if (extra_visits)
            extra_seconds -=
                (charged_seconds(schedule) - start) * (double)extra_visits / (double)shared->order.count;
        plan_repetitions(schedule, done,
                         extra_seconds > 0 && sampler_may_wait(&schedule->scheduler->sampling));
    } while (shared->order.count);
    return true;
}

bool scheduler_measure(Arena *arena, Scheduler *scheduler, const MeasureRequest *request,
                       Measurement *measurement, Error *error) {
    size_t count = measurement->point_count;
    Schedule schedule = {.arena = arena,
                         .scheduler = scheduler,
                         .request = request,
                         .measurement = measurement,
                         .plans = NEW(arena, PointSchedule, count),
                         .random = {hash_text(scheduler->seed, measurement->name)}};
    scheduler->work = request->work;
    scheduler->work_left = fmax(0, scheduler->work_left - request->work);
    patience_begin(&scheduler->sampling.patience, scheduler->work / scheduler->total_work,
                   scheduler->work_left / scheduler->total_work);
    schedule.shared = slots_create(
        scheduler, &(JobList){request->programs, count, &request->passes, TRACE_NOTHING, scheduler->jobs},
        &schedule.descriptor, error);
    if (!schedule.shared)
        return false;
    bool done = run_pilots(&schedule, error) && run_repetitions(&schedule, error);
    shared_memory_destroy(schedule.shared, schedule.descriptor);
    return done;
}
