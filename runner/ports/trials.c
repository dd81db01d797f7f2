// Times loops with blockers inserted.
#include "ports/trials.h"

#include "analysis/summary.h"

#include <math.h>

// Many trials with one repetition each tell more than a few trials with many.
enum { REPETITIONS = 1 };

size_t trials_add(Trials *trials, Trial trial) {
    trial.cycles = NAN;
    *PUSH(trials->arena, trials->list, trials->count) = trial;
    return trials->count - 1;
}

bool trials_run(Trials *trials, Error *error) {
    size_t first = trials->done;
    trials->done = trials->count;
    return first == trials->count || trials->run(trials, trials->list + first, trials->count - first, error);
}

bool trials_measure_programs(Trials *trials, const Program *programs, Measurement *measurement,
                             Error *error) {
    Arena *arena = trials->arena;
    MeasureRequest request = {.programs = programs,
                              .passes = {.list = NEW(arena, Pass, 1), .count = 1},
                              .repetitions = REPETITIONS,
                              .work = (double)measurement->point_count * TRIAL_WORK,
                              .no_pilot = true};
    if (!scheduler_measure(arena, trials->scheduler, &request, measurement, error))
        return false;
    trials->quality.calibration = trials->scheduler->sampling.calibration;
    summary_derive(arena, &trials->quality, measurement);
    return true;
}

static const char *share_text(Arena *arena, const BlockerShare *share) {
    return arena_format(arena, "%g %s blockers (form %zu)", share->count,
                        unit_names[arch_blocker_forms[share->form].kind], share->form);
}

static const char *name_of(Arena *arena, const Trial *trial) {
    const BlockerShare *shares = trial->insertion.shares;
    return arena_format(arena, "%s%s%s in %s, placement %u", share_text(arena, shares),
                        shares[1].count > 0 ? " and " : "",
                        shares[1].count > 0 ? share_text(arena, shares + 1) : "", trial->loop->label,
                        trial->insertion.placement);
}

static void take_result(Trials *trials, Trial *trial, const Point *point) {
    const Estimate *cycles = point_estimate(point, "cycles", ORIGIN_CALIBRATED);
    if (cycles->status == STATUS_NOISY)
        trial->problem = "the core was too busy; raise --patience";
    else if (cycles->status >= STATUS_SKIPPED)
        trial->problem = arena_format(trials->arena, "with blockers it %s: %s", status_names[cycles->status],
                                      cycles->note);
    else
        trial->cycles = cycles->value * trial->loop->counts;
    for (size_t i = 0; i < point->sample_count; i++)
        point->samples[i].order += trials->samples_taken;
    *PUSH(trials->arena, trials->raw.points, trials->raw.point_count) = *point;
}

bool trials_measure(Trials *trials, Trial *list, size_t count, Error *error) {
    Arena *arena = trials->arena;
    Program *programs = NEW(arena, Program, count);
    Measurement measurement = {.name = "probe", .points = NEW(arena, Point, count)};
    for (Trial *trial = list; trial < list + count; trial++) {
        trial->problem = insertion_build(arena, trial->loop, trial->blockers, &trial->insertion,
                                         &programs[measurement.point_count]);
        if (!trial->problem)
            measurement.points[measurement.point_count++] =
                (Point){.unroll = 1, .threads = 1, .per = 1, .kernel = name_of(arena, trial)};
    }
    if (measurement.point_count && !trials_measure_programs(trials, programs, &measurement, error))
        return false;
    const Point *point = measurement.points;
    for (Trial *trial = list; trial < list + count; trial++)
        if (!trial->problem)
            take_result(trials, trial, point++);
    for (size_t i = 0; i < measurement.point_count; i++)
        trials->samples_taken += (uint32_t)measurement.points[i].sample_count;
    return true;
}
