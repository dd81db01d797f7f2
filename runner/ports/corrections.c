// Compares a disturbed loop with a reference loop, under the same blockers.
#include "ports/corrections.h"

#include "ports/disturbance.h"
#include "ports/readings.h"

#include <math.h>

static Disturbance disturbance_in(const LoopPressures *probed, const TrialSeries *series) {
    return disturbance_of(&probed->structure->forms[series->form], &probed->pressures,
                          probed->loop->is_regular);
}

// A set that has no µops beyond those of its narrower sets cannot have read too high, unless those have.
bool corrections_are_needed(const LoopPressures *probed, const TrialSeries *series, UnitKind set) {
    if (!series[set].count || !(disturbance_in(probed, &series[set]).excess > 0))
        return false;
    for (UnitKind held = 0; held < UNIT_COUNT; held++) {
        Pressure own = probed->pressures.own[held];
        if (probed->structure->map.kinds[set].holds >> held & 1 && series[held].count &&
            disturbance_in(probed, &series[held]).excess > 0 &&
            (own.unavailable || pressure_is_positive(own)))
            return true;
    }
    return false;
}

// The series that are run to correct the disturbed readings of some loops.
typedef struct {
    TrialSeries *list;
    size_t count;
} Corrections;

typedef struct {
    const char *reason;     // why the set's reading cannot stand as it is, or NULL
    bool planned;           // the next two are indexes of series
    size_t loop, reference; // loops that have the same disturbance share a reference
} Correction;

static bool is_same_reference(const TrialSeries *a, const TrialSeries *b) {
    return a->loop == b->loop && a->form == b->form && a->guest.form == b->guest.form &&
           a->guest.count == b->guest.count;
}

// Most placements lose the same cycles to a disturbance, but a few lose fewer, so these series vote.
static Correction plan_correction(Arena *arena, const LoopPressures *probed, const TrialSeries *series,
                                  UnitKind set, Corrections *all) {
    enum { REFERENCE_CYCLES = 24 };
    if (!corrections_are_needed(probed, series, set))
        return (Correction){0};
    Disturbance disturbance = disturbance_in(probed, &series[set]);
    Correction correction = {
        .reason = arena_format(arena, "its %s µops disturb the blockers",
                               port_map_label(arena, &probed->structure->map, disturbance.cause))};
    const EmptyLoop *empty = &probed->empty[probed->loop->closing];
    TrialSeries reference = {empty->loop,
                             empty->blockers,
                             .rate = series[set].rate,
                             .min_cycles = REFERENCE_CYCLES,
                             .votes = true,
                             .min_trials = MAX_PLACEMENTS};
    if (!probed->loop->is_regular || corrections_are_needed(probed, series, disturbance.cause) ||
        !disturbance_plan_reference(&disturbance, probed->structure, series[set].form, &reference))
        return correction;
    while (correction.reference < all->count &&
           !is_same_reference(&all->list[correction.reference], &reference))
        correction.reference++;
    if (correction.reference == all->count)
        *PUSH(arena, all->list, all->count) = reference;
    correction.planned = true;
    correction.loop = all->count;
    *PUSH(arena, all->list, all->count) = (TrialSeries){probed->loop,
                                                        probed->blockers,
                                                        series[set].form,
                                                        .rate = series[set].rate,
                                                        .min_cycles = series[set].min_cycles,
                                                        .votes = true,
                                                        .min_trials = series[set].usual_trials + 1};
    return correction;
}

static Pressure corrected(const Trials *trials, const Corrections *all, Correction correction) {
    if (!correction.planned)
        return pressure_missing(correction.reason);
    const TrialSeries *reference = &all->list[correction.reference];
    Pressure read = readings_most_common(trials, &all->list[correction.loop]),
             known = readings_most_common(trials, reference);
    if (read.unavailable || known.unavailable)
        return pressure_missing(correction.reason);
    return (Pressure){fmax(0, read.value - round(known.value) + reference->expected),
                      .error = hypot(read.error, known.error)};
}

bool corrections_apply(Trials *trials, LoopPressures *loops, TrialSeries (*series)[UNIT_COUNT], size_t count,
                       double stretch, Error *error) {
    Correction(*corrections)[UNIT_COUNT] = arena_allocate(trials->arena, count * sizeof *corrections);
    Corrections all = {0};
    for (size_t i = 0; i < count; i++)
        for (UnitKind set = 0; set < UNIT_COUNT; set++)
            corrections[i][set] = plan_correction(trials->arena, &loops[i], series[i], set, &all);
    if (!series_run(trials, all.list, all.count, stretch, error))
        return false;
    for (size_t i = 0; i < count; i++)
        for (UnitKind set = 0; set < UNIT_COUNT; set++)
            if (corrections[i][set].reason)
                loops[i].pressures.confined[set] = corrected(trials, &all, corrections[i][set]);
    return true;
}
