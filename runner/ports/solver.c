// Subtracts the narrower sets' µops from each wider set's.
#include "ports/solver.h"

#include <math.h>

static const double MIN_POSITIVE = 0.25, MAX_ROUNDED_ERROR = 0.45; // µops

Pressure pressure_missing(const char *reason) {
    return (Pressure){NAN, NAN, reason};
}

bool pressure_is_positive(Pressure pressure) {
    return !pressure.unavailable && pressure.value > fmax(pressure.error, MIN_POSITIVE);
}

Pressure pressure_widened_to_whole(Pressure pressure) {
    static const double ROUNDING = 0.01; // so that the interval still has it when it has been written down
    double distance = fabs(pressure.value - round(pressure.value));
    if (distance > 1.0 / 3)
        return pressure;
    if (pressure.value < 0.5)
        return (Pressure){0, .error = pressure.value + pressure.error};
    return (Pressure){pressure.value, .error = fmax(pressure.error, distance + ROUNDING)};
}

const char *solver_shared_reason(Arena *arena, const PortMap *map, UnitKind a, UnitKind b) {
    return arena_format(arena, "a µop has only the ports that %s and %s share", port_map_label(arena, map, a),
                        port_map_label(arena, map, b));
}

typedef struct {
    Arena *arena;
    const PortMap *map;
    SetPressures *pressures;
    UnitKind sets[UNIT_COUNT];
    size_t count;
    KindSet read; // the sets that have a confined value
    KindSet used; // those of them that have µops left when the narrower ones are subtracted
} Solver;

static KindSet narrower(const Solver *solver, UnitKind set) {
    return solver->map->kinds[set].holds & solver->read & ~(1U << set);
}

// A count that is known to be whole, or too small to be a µop, passes no error on to the wider sets.
static Pressure settled(Pressure pressure, bool whole) {
    double nearest = whole ? round(pressure.value) : 0;
    bool is_near = fabs(pressure.value - nearest) <= fmax(pressure.error, whole ? MIN_POSITIVE : 0);
    return is_near && whole && pressure.error <= MAX_ROUNDED_ERROR ? (Pressure){.value = nearest}
           : is_near ? (Pressure){nearest, .error = pressure.error}
                     : pressure;
}

static void subtract(Solver *solver, bool whole) {
    SetPressures *pressures = solver->pressures;
    for (const UnitKind *set = solver->sets; set < solver->sets + solver->count; set++) {
        Pressure *own = &pressures->own[*set];
        *own = pressures->confined[*set];
        if (own->unavailable)
            continue;
        for (const UnitKind *held = solver->sets; held < set; held++) {
            if (narrower(solver, *set) >> *held & 1) {
                Pressure part = settled(pressures->own[*held], whole);
                *own = (Pressure){own->value - part.value, .error = hypot(own->error, part.error)};
            }
        }
        solver->used |= (KindSet)pressure_is_positive(*own) << *set;
    }
}

static void withdraw(const Solver *solver, KindSet sets, const char *reason) {
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        if (sets >> set & 1 && !solver->pressures->own[set].unavailable)
            solver->pressures->own[set] = pressure_missing(reason);
}

static KindSet wider_than_any(const Solver *solver, KindSet sets) {
    KindSet wider = 0;
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        wider |= (KindSet)(solver->read >> set & 1 && solver->map->kinds[set].holds & sets & ~(1U << set))
                 << set;
    return wider;
}

// The µops of a set that has no reading are among those of the next wider sets. If one of these has none, the
// set has none either.
static void account_for_unread(const Solver *solver, UnitKind unread) {
    KindSet wider = wider_than_any(solver, 1U << unread), next = wider & ~wider_than_any(solver, wider);
    Pressure *own = solver->pressures->own;
    for (UnitKind set = 0; set < UNIT_COUNT; set++) {
        if ((next & ~solver->used & ~solver->pressures->contradicted) >> set & 1 && !own[set].unavailable) {
            own[unread] = (Pressure){0, .error = own[set].error};
            return;
        }
    }
    withdraw(solver, next & (next - 1) ? wider : next, own[unread].unavailable);
}

static const char *why_contradicted(const Solver *solver, KindSet sets) {
    for (UnitKind a = 0; a < UNIT_COUNT; a++)
        for (UnitKind b = 0; sets >> a & 1 && b < a; b++)
            if ((sets & solver->map->kinds[a].overlaps) >> b & 1 &&
                !(solver->map->kinds[a].holds & solver->map->kinds[b].holds))
                return solver_shared_reason(solver->arena, solver->map, b, a);
    return "the sets' readings contradict each other";
}

void solver_solve(Arena *arena, const PortMap *map, bool whole, SetPressures *pressures) {
    Solver solver = {arena, map, pressures, .read = 0};
    solver.count = port_map_sets(map, solver.sets);
    const UnitKind *end = solver.sets + solver.count;
    for (const UnitKind *set = solver.sets; set < end; set++)
        solver.read |= (KindSet)!pressures->confined[*set].unavailable << *set;
    subtract(&solver, whole);
    KindSet negative = 0;
    pressures->contradicted = 0;
    for (const UnitKind *set = solver.sets; set < end; set++) {
        Pressure *own = &pressures->own[*set];
        if (pressure_is_positive((Pressure){-own->value, own->error, own->unavailable})) {
            negative |= 1U << *set;
            pressures->contradicted |= 1U << *set | (narrower(&solver, *set) & solver.used);
        }
        own->value = own->value < 0 ? 0 : own->value;
    }
    for (const UnitKind *set = solver.sets; set < end; set++)
        if (!(solver.read >> *set & 1))
            account_for_unread(&solver, *set);
    // A set that holds a negative one has had the right total subtracted. Other wider sets have not.
    KindSet spoilt = wider_than_any(&solver, pressures->contradicted) & ~wider_than_any(&solver, negative);
    withdraw(&solver, pressures->contradicted | spoilt,
             why_contradicted(&solver, pressures->contradicted & ~negative));
}
