// Runs a loop among the blockers of two sets at once.
#include "ports/unions.h"

#include "ports/readings.h"

// A µop that can use only the ports which two sets share is counted in both. Unless some narrower set has
// just those ports, only blockers for both sets at once can show that.
static bool may_count_twice(const LoopPressures *probed, UnitKind a, UnitKind b) {
    const KindPorts *kinds = probed->structure->map.kinds;
    double together = probed->structure->unions[a][b];
    // The branches' set is checked against their number. A fused pair may need a port of each set.
    if (kinds[a].holds == 1U << UNIT_BRANCH || kinds[b].holds == 1U << UNIT_BRANCH)
        return false;
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        if ((kinds[a].holds & kinds[b].holds) >> set & 1 &&
            kinds[set].count >= kinds[a].count + kinds[b].count - together)
            return false;
    return together > 0 && pressure_is_positive(probed->pressures.own[a]) &&
           pressure_is_positive(probed->pressures.own[b]);
}

static bool is_low_twice(const TrialSeries *series) {
    return series->count > 1 && series->readings[1].uops < series->expected;
}

static bool union_is_settled(const TrialSeries *series) {
    return is_low_twice(series) || series->count >= MIN_TRIALS + (series->readings->uops < series->expected);
}

// A reading is too low only by noise, so two below the sum of the two sets' µops prove that they share one.
static TrialSeries plan_union(const LoopPressures *probed, const TrialSeries *series, UnitKind a,
                              UnitKind b) {
    const KindPorts *kinds = probed->structure->map.kinds;
    TrialSeries both = {probed->loop,
                        probed->blockers,
                        series[a].form,
                        .rate = probed->structure->unions[a][b],
                        .min_cycles = series[a].min_cycles,
                        .guest.form = series[b].form,
                        .second_part = (double)kinds[b].count / (kinds[a].count + kinds[b].count),
                        .min_trials = 1,
                        .expected = -0.5,
                        .is_settled = union_is_settled};
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        if ((kinds[a].holds | kinds[b].holds) >> set & 1 && pressure_is_positive(probed->pressures.own[set]))
            both.expected += probed->pressures.own[set].value;
    return both;
}

bool unions_check(Trials *trials, LoopPressures *probed, const TrialSeries *series, double stretch,
                  Error *error) {
    const PortMap *map = &probed->structure->map;
    TrialSeries *unions = NULL;
    UnitKind pairs[UNIT_COUNT * UNIT_COUNT][2];
    size_t count = 0;
    for (UnitKind b = 0; b < UNIT_COUNT; b++) {
        for (UnitKind a = 0; a < b; a++) {
            if (!may_count_twice(probed, a, b))
                continue;
            pairs[count][0] = a;
            pairs[count][1] = b;
            *PUSH(trials->arena, unions, count) = plan_union(probed, series, a, b);
        }
    }
    if (!series_run(trials, unions, count, stretch, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        KindSet pair = 1U << pairs[i][0] | 1U << pairs[i][1];
        for (UnitKind set = 0; is_low_twice(&unions[i]) && set < UNIT_COUNT; set++)
            if (pair >> set & 1 || (map->kinds[set].holds & pair) == pair)
                probed->pressures.own[set] =
                    pressure_missing(solver_shared_reason(trials->arena, map, pairs[i][0], pairs[i][1]));
    }
    return true;
}
