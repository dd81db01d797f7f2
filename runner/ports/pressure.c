// Plans a series of trials for each set of ports, and turns their readings into pressures.
#include "ports/pressure.h"

#include "ports/corrections.h"
#include "ports/disturbance.h"
#include "ports/doubts.h"
#include "ports/readings.h"
#include "ports/unions.h"

#include <math.h>

static const double MIN_CYCLES = 16; // of a trip with blockers
enum { MAX_BLOCKERS = 1000, MORE_TRIALS = 2 };

static bool is_probed(const PortMap *map, UnitKind kind) {
    return !map->kinds[kind].unavailable && port_map_set_of(map, kind) == kind;
}

// So many that on this core they are very unlikely all to lose cycles.
static size_t usual_trials(const CoreStructure *structure) {
    static const double RISK = 1e-4;
    size_t count = MIN_TRIALS;
    while (count < MAX_PLACEMENTS && pow(structure->losses, (double)count) > RISK)
        count++;
    return count;
}

// Takes the truest of the set's forms that fit the loop, and one that spreads evenly if it can. Their
// blockers must outlast all else that could limit the loop: its dependency chains, and its µops when they
// have only one port or one issue slot left.
static TrialSeries plan_series(const LoopPressures *probed, UnitKind set, const SetPressures *found) {
    const ProbedLoop *loop = probed->loop;
    const CoreStructure *structure = probed->structure;
    TrialSeries series = {loop, probed->blockers, .min_trials = 1, .usual_trials = usual_trials(structure),
                          .is_settled = readings_are_settled};
    double least = NAN;
    bool is_uneven = true;
    for (size_t form = 0; form < arch_blocker_form_count; form++) {
        const FormRecord *record = &structure->forms[form];
        if (!(record->rate > 0) || port_map_set_of(&structure->map, arch_blocker_forms[form].kind) != set)
            continue;
        const char *obstacle = insertion_obstacle(loop, probed->blockers, form);
        double excess = disturbance_of(record, found, loop->is_regular).excess;
        series.problem = obstacle ? obstacle : series.problem;
        bool uneven = insertion_is_uneven(loop, probed->blockers, form);
        if (!obstacle && (uneven == is_uneven ? !(excess >= least) : is_uneven)) {
            is_uneven = uneven;
            least = excess;
            series.form = form;
            series.rate = record->rate;
        }
    }
    series.min_cycles =
        fmax(MIN_CYCLES, fmax(2 * loop->cycles, set == UNIT_SLOTS ? 0 : 1.5 * loop->instructions));
    // Two stores with no blocker between them may be written to the cache together.
    if (series.rate > 0 && series.rate < structure->map.kinds[set].count && loop->stores > 1)
        series.min_cycles = fmax(series.min_cycles, fmin(4 * loop->instructions, MAX_BLOCKERS) / series.rate);
    if (series.min_cycles * series.rate > MAX_BLOCKERS) {
        series.rate = 0;
        series.problem = "a trip is too long for blockers to outlast it";
    }
    return series;
}

static void solve(const Trials *trials, LoopPressures *probed, const TrialSeries *series) {
    const PortMap *map = &probed->structure->map;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        probed->pressures.confined[kind] = is_probed(map, kind)
                                               ? readings_lowest(trials, &series[kind])
                                               : pressure_missing(map->kinds[kind].unavailable);
    solver_solve(trials->arena, map, probed->loop->is_regular, &probed->pressures);
}

// Starts again where the loop's µops call for another form, and gives more placements to the series whose
// readings are in doubt.
static void ask_for_more(const LoopPressures *probed, TrialSeries *series) {
    const SetPressures *found = &probed->pressures;
    bool surprising = doubts_has_many_uops(probed->loop, probed->structure, found);
    for (UnitKind set = 0; set < UNIT_COUNT; set++) {
        if (corrections_are_needed(probed, series, set) ||
            (series[set].count &&
             doubts_exceeds_limit(probed->loop, probed->structure, set, found->confined[set]))) {
            TrialSeries better = plan_series(probed, set, found);
            series[set] = better.form == series[set].form ? series[set] : better;
            surprising &= set == UNIT_SLOTS;
        }
    }
    for (UnitKind set = 0; set < UNIT_COUNT; set++) {
        if (found->contradicted >> set & 1 ||
            doubts_exceeds_limit(probed->loop, probed->structure, set, found->confined[set]))
            series[set].min_trials = MAX_PLACEMENTS;
        else if (surprising && (set == UNIT_SLOTS || pressure_is_positive(found->own[set])))
            series[set].min_trials =
                (size_t)fmin((double)(series[set].usual_trials + MORE_TRIALS), MAX_PLACEMENTS);
    }
}

bool pressure_measure(Trials *trials, LoopPressures *loops, size_t count, Error *error) {
    TrialSeries(*series)[UNIT_COUNT] = arena_allocate(trials->arena, count * sizeof *series);
    for (size_t i = 0; i < count; i++) {
        for (UnitKind set = 0; set < UNIT_COUNT; set++) {
            loops[i].pressures.own[set] = pressure_missing("it is no set of ports");
            if (is_probed(&loops[i].structure->map, set))
                series[i][set] = plan_series(&loops[i], set, NULL);
        }
    }
    double stretch = count ? loops->structure->stretch : 1;
    if (!series_run(trials, *series, count * UNIT_COUNT, stretch, error))
        return false;
    stretch = series_refit(trials->arena, *series, count * UNIT_COUNT, stretch);
    for (size_t i = 0; i < count; i++) {
        solve(trials, &loops[i], series[i]);
        ask_for_more(&loops[i], series[i]);
    }
    if (!series_run(trials, *series, count * UNIT_COUNT, stretch, error))
        return false;
    for (size_t i = 0; i < count; i++)
        solve(trials, &loops[i], series[i]);
    if (!corrections_apply(trials, loops, series, count, stretch, error))
        return false;
    for (LoopPressures *probed = loops; probed < loops + count; probed++) {
        doubts_withhold(probed->loop, probed->structure, probed->pressures.confined);
        solver_solve(trials->arena, &probed->structure->map, probed->loop->is_regular, &probed->pressures);
        if (!unions_check(trials, probed, series[probed - loops], stretch, error))
            return false;
    }
    return true;
}
