// Plans a series of trials for each set of ports, and turns their readings into pressures.
#include "ports/pressure.h"

#include "ports/doubts.h"

#include <math.h>

static const double MIN_CYCLES = 16;                      // of a trip with blockers
static const double NEARLY_WHOLE = 0.12, MIN_ERROR = 0.1; // µops
enum { MAX_BLOCKERS = 1000, MIN_TRIALS = 3, MORE_TRIALS = 2 };

static bool is_probed(const PortMap *map, UnitKind kind) {
    return !map->kinds[kind].unavailable && port_map_set_of(map, kind) == kind;
}

// Nothing reads lower than none. Any other reading needs a second that agrees with it.
static bool is_settled(const Series *series) {
    const SeriesReading *lowest = series->readings;
    return fabs(lowest->uops) < series_tolerance(lowest->blockers) ||
           (series->count >= series->usual_trials && series_agreeing(series, 0) > 1 &&
            (!series->loop->is_regular ||
             fabs(lowest->uops - round(lowest->uops)) <= series_tolerance(lowest->blockers)));
}

// By how much a form may read too high in a loop that has these µops, and the set that adds the most to that.
// Before the loop's µops are known, it is taken to have one on each set.
static double excess_of(const FormRecord *form, const SetPressures *found, UnitKind *cause) {
    double sum = 0, most = 0;
    for (UnitKind set = UNIT_ALU; set < UNIT_COUNT; set++) {
        Pressure uops = !found                        ? (Pressure){.value = 1}
                        : found->own[set].unavailable ? found->confined[set]
                                                      : found->own[set];
        if (!(form->excess[set] > 0) || (!uops.unavailable && !pressure_is_positive(uops)))
            continue;
        double part = uops.unavailable ? INFINITY : form->excess[set] * uops.value;
        *cause = part > most ? set : *cause;
        most = fmax(most, part);
        sum += part;
    }
    return sum;
}

// So many that on this core they are very unlikely all to lose cycles.
static size_t usual_trials(const CoreStructure *structure) {
    static const double RISK = 1e-4;
    size_t count = MIN_TRIALS;
    while (count < MAX_PLACEMENTS && pow(structure->losses, (double)count) > RISK)
        count++;
    return count;
}

// Takes the truest of the set's forms that fit the loop. Their blockers must outlast all else that could
// limit the loop: its dependency chains, and its µops when they have only one port or one issue slot left.
static Series plan_series(const LoopPressures *probed, UnitKind set, const SetPressures *found) {
    const ProbedLoop *loop = probed->loop;
    const CoreStructure *structure = probed->structure;
    Series series = {loop, probed->blockers, .min_trials = 1, .usual_trials = usual_trials(structure),
                     .is_settled = is_settled};
    double least = NAN;
    for (size_t form = 0; form < arch_blocker_form_count; form++) {
        const FormRecord *record = &structure->forms[form];
        if (!(record->rate > 0) || port_map_set_of(&structure->map, arch_blocker_forms[form].kind) != set)
            continue;
        const char *obstacle = insertion_obstacle(loop, probed->blockers, form);
        double excess = excess_of(record, found, &(UnitKind){set});
        series.problem = obstacle ? obstacle : series.problem;
        if (!obstacle && !(excess >= least)) {
            least = excess;
            series.form = form;
            series.rate = record->rate;
        }
    }
    series.min_cycles =
        fmax(MIN_CYCLES, fmax(2 * loop->cycles, set == UNIT_SLOTS ? 0 : 1.5 * loop->instructions));
    if (series.min_cycles * series.rate > MAX_BLOCKERS) {
        series.rate = 0;
        series.problem = "a trip is too long for blockers to outlast it";
    }
    return series;
}

static Pressure pressure_of_cluster(const Trials *trials, const Series *series, size_t start) {
    size_t size = series_agreeing(series, start);
    const SeriesReading *middle = &series->readings[start + (size - 1) / 2];
    double spread = middle->uops - series->readings[start].uops;
    return (Pressure){
        fmax(0, middle->uops),
        .error = fmax(fmax(MIN_ERROR, spread), middle->blockers * trials->quality.calibration_error)};
}

static Pressure lowest_pressure(const Trials *trials, const Series *series) {
    if (!series->count)
        return pressure_missing(series->problem);
    const SeriesReading *lowest = series->readings;
    double tolerance = series_tolerance(lowest->blockers);
    bool is_whole = series->loop->is_regular && fabs(lowest->uops - round(lowest->uops)) <= NEARLY_WHOLE;
    if (lowest->uops < -2 * tolerance)
        return pressure_missing("the blockers ran faster than their ports allow");
    if (lowest->uops < tolerance ||
        (series->count >= MIN_TRIALS && (series_agreeing(series, 0) > 1 || is_whole)))
        return pressure_of_cluster(trials, series, 0);
    return pressure_missing(series->count < MIN_TRIALS ? series->problem : "the placements disagree");
}

static Pressure majority_pressure(const Trials *trials, const Series *series) {
    for (size_t start = 0; start < series->count; start++)
        if (2 * series_agreeing(series, start) > MAX_PLACEMENTS)
            return pressure_of_cluster(trials, series, start);
    return pressure_missing("the placements disagree");
}

static void solve(const Trials *trials, LoopPressures *probed, const Series *series) {
    const PortMap *map = &probed->structure->map;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        probed->pressures.confined[kind] = is_probed(map, kind)
                                               ? lowest_pressure(trials, &series[kind])
                                               : pressure_missing(map->kinds[kind].unavailable);
    solver_solve(trials->arena, map, probed->loop->is_regular, &probed->pressures);
}

// Whether the set's reading may be too high, and is not already the least that its narrower sets allow.
static bool is_disturbed(const LoopPressures *probed, const Series *series, UnitKind set, UnitKind *cause) {
    static const double HARMLESS = 0.2; // µops
    Pressure own = probed->pressures.own[set];
    return series->rate > 0 && !probed->pressures.confined[set].unavailable &&
           (own.unavailable || pressure_is_positive(own)) &&
           excess_of(&probed->structure->forms[series->form], &probed->pressures, cause) > HARMLESS;
}

// A lone multiply costs most placements the same whole cycles as in the self-test, so those can be
// subtracted. What several cost is not the sum of what each does.
static Pressure corrected(const Trials *trials, const LoopPressures *probed, const Series *series,
                          UnitKind cause) {
    const PortMap *map = &probed->structure->map;
    const FormRecord *form = &probed->structure->forms[series->form];
    double lone = round(form->excess[cause]);
    Pressure pressure = majority_pressure(trials, series);
    if (cause != port_map_set_of(map, UNIT_MUL) || pressure.unavailable || lone < 1 ||
        fabs(excess_of(form, &probed->pressures, &cause) / lone - 1) > NEARLY_WHOLE ||
        fabs(probed->pressures.confined[cause].value - 1) > NEARLY_WHOLE)
        return pressure_missing(arena_format(trials->arena, "its %s µops disturb the blockers",
                                             port_map_label(trials->arena, map, cause)));
    pressure.value = fmax(0, pressure.value - lone);
    return pressure;
}

// Gives more placements to the series whose readings are in doubt, and starts again where the loop's µops
// call for another form.
static void ask_for_more(const LoopPressures *probed, Series *series) {
    const SetPressures *found = &probed->pressures;
    bool surprising = doubts_has_many_uops(probed->loop, probed->structure, found);
    for (UnitKind set = 0; set < UNIT_COUNT; set++) {
        UnitKind cause = set;
        if (is_disturbed(probed, &series[set], set, &cause)) {
            Series better = plan_series(probed, set, found);
            series[set] = better.form == series[set].form ? series[set] : better;
        }
        if (found->contradicted >> set & 1 || is_disturbed(probed, &series[set], set, &cause) ||
            doubts_exceeds_limit(probed->loop, probed->structure, set, found->confined[set]))
            series[set].min_trials = MAX_PLACEMENTS;
        else if (surprising && (set == UNIT_SLOTS || pressure_is_positive(found->own[set])))
            series[set].min_trials =
                (size_t)fmin((double)(series[set].usual_trials + MORE_TRIALS), MAX_PLACEMENTS);
    }
}

static void conclude(const Trials *trials, LoopPressures *probed, const Series *series) {
    solve(trials, probed, series);
    SetPressures judged = probed->pressures;
    for (UnitKind set = 0; set < UNIT_COUNT; set++) {
        UnitKind cause = set;
        if (is_disturbed(probed, &series[set], set, &cause))
            judged.confined[set] = corrected(trials, probed, &series[set], cause);
    }
    doubts_withhold(probed->loop, probed->structure, judged.confined);
    probed->pressures = judged;
    solver_solve(trials->arena, &probed->structure->map, probed->loop->is_regular, &probed->pressures);
}

// A µop that can use only the ports which two sets share is counted in both. Unless some narrower set has
// just those ports, only blockers for both sets at once can show that.
static bool may_count_twice(const LoopPressures *probed, UnitKind a, UnitKind b) {
    const KindPorts *kinds = probed->structure->map.kinds;
    double together = probed->structure->unions[a][b];
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        if ((kinds[a].holds & kinds[b].holds) >> set & 1 &&
            kinds[set].count >= kinds[a].count + kinds[b].count - together)
            return false;
    return together > 0 && pressure_is_positive(probed->pressures.own[a]) &&
           pressure_is_positive(probed->pressures.own[b]);
}

static bool is_low_or_repeated(const Series *series) {
    return series->readings->uops < series->expected || series->count >= MIN_TRIALS;
}

// A reading is never too low, so one below the sum of the two sets' µops proves that they share one.
static Series plan_union(const LoopPressures *probed, const Series *series, UnitKind a, UnitKind b) {
    const KindPorts *kinds = probed->structure->map.kinds;
    Series both = {probed->loop,
                   probed->blockers,
                   series[a].form,
                   .rate = probed->structure->unions[a][b],
                   .min_cycles = series[a].min_cycles,
                   .guest.form = series[b].form,
                   .second_part = (double)kinds[b].count / (kinds[a].count + kinds[b].count),
                   .min_trials = 1,
                   .expected = -0.5,
                   .is_settled = is_low_or_repeated};
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        if ((kinds[a].holds | kinds[b].holds) >> set & 1 && pressure_is_positive(probed->pressures.own[set]))
            both.expected += probed->pressures.own[set].value;
    return both;
}

static bool check_unions(Trials *trials, LoopPressures *probed, const Series *series, Error *error) {
    const PortMap *map = &probed->structure->map;
    Series *unions = NULL;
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
    if (!series_run(trials, unions, count, probed->structure->stretch, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        KindSet pair = 1U << pairs[i][0] | 1U << pairs[i][1];
        for (UnitKind set = 0;
             unions[i].count && unions[i].readings->uops < unions[i].expected && set < UNIT_COUNT; set++)
            if (pair >> set & 1 || (map->kinds[set].holds & pair) == pair)
                probed->pressures.own[set] =
                    pressure_missing(solver_shared_reason(trials->arena, map, pairs[i][0], pairs[i][1]));
    }
    return true;
}

bool pressure_measure(Trials *trials, LoopPressures *loops, size_t count, Error *error) {
    Series(*series)[UNIT_COUNT] = arena_allocate(trials->arena, count * sizeof *series);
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
    for (size_t i = 0; i < count; i++) {
        solve(trials, &loops[i], series[i]);
        ask_for_more(&loops[i], series[i]);
    }
    if (!series_run(trials, *series, count * UNIT_COUNT, stretch, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        conclude(trials, &loops[i], series[i]);
        if (!check_unions(trials, &loops[i], series[i], error))
            return false;
    }
    return true;
}
