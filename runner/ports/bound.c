// Looks for a saturated set of ports, and then for signs of the front end.
#include "ports/bound.h"

#include <math.h>

static const double SATURATED = 0.88;   // a set that is used to this share of its capacity bounds the loop
static const double MUCH_FASTER = 0.8;  // of the loop's cycles
static const double JUMP_CYCLES = 0.45; // the least that a taken jump costs a front end
static const double LONG_TRIP_CYCLES = 400; // a longer trip gets no trials

BoundTrials bound_plan(Trials *trials, const LoopPressures *probed) {
    size_t jump = 0;
    while (arch_blocker_forms[jump].use != BLOCKER_JUMP)
        jump++;
    if (probed->loop->cycles > LONG_TRIP_CYCLES || insertion_obstacle(probed->loop, probed->blockers, jump))
        return (BoundTrials){0};
    Trial trial = {probed->loop, probed->blockers, .insertion.shares = {{jump, 0}}};
    BoundTrials own = {true, .plain = trials_add(trials, trial)};
    for (size_t i = 0; i < COUNT_OF(own.with_jumps); i++) {
        trial.insertion.shares->count = fmax(1, floor(probed->loop->cycles / 4)) + (double)i;
        own.with_jumps[i] = trials_add(trials, trial);
    }
    return own;
}

static const char *name_of_set(Arena *arena, const PortMap *map, UnitKind set) {
    if (set == UNIT_SLOTS)
        return "the front end (issue slots)";
    Buffer kinds = {0};
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        if (port_map_set_of(map, kind) == set) {
            buffer_separate(&kinds, "/");
            buffer_text(&kinds, unit_names[kind]);
        }
    }
    const char *ports = arena_format(arena, "the %s port%s", buffer_finish(&kinds, arena),
                                     map->kinds[set].count > 1 ? "s" : "");
    return map->kinds[set].ports ? arena_format(arena, "%s (%s)", ports, port_map_label(arena, map, set))
                                 : ports;
}

// The bound is the narrowest set that is saturated. If there is none, the inserted jumps decide: they slow a
// loop that waits for the front end, but not one that waits for its operands.
const char *bound_name(const Trials *trials, const LoopPressures *probed, BoundTrials own,
                       const Pressure confined[UNIT_COUNT], double cycles, double iterations) {
    const PortMap *map = &probed->structure->map;
    UnitKind bound = UNIT_COUNT;
    size_t missing = 0;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        unsigned count = map->kinds[kind].count;
        missing += kind != UNIT_SLOTS && confined[kind].unavailable;
        if (confined[kind].value >= SATURATED * count * cycles &&
            (bound == UNIT_COUNT || count < map->kinds[bound].count))
            bound = kind;
    }
    if (bound < UNIT_COUNT)
        return name_of_set(trials->arena, map, bound);
    if (!own.planned || missing == UNIT_COUNT - 1)
        return NULL;
    const Trial *plain = &trials->list[own.plain];
    bool jumps_slow_it = true;
    for (size_t i = 0; i < COUNT_OF(own.with_jumps); i++) {
        const Trial *with_jumps = &trials->list[own.with_jumps[i]];
        if (plain->problem || with_jumps->problem)
            return NULL;
        jumps_slow_it &=
            with_jumps->cycles - plain->cycles > JUMP_CYCLES * with_jumps->insertion.shares->count;
    }
    if (plain->cycles < MUCH_FASTER * cycles * iterations)
        return "the size or the place of its code, since a copy is faster";
    if (jumps_slow_it)
        return missing ? "the front end, or ports that have no figure" : "the front end";
    if (confined[UNIT_STORE].value >= SATURATED * cycles && probed->loop->stores > 1)
        return "a dependency chain, or stores that alternate between cache lines";
    return missing ? "a dependency chain, or a unit that has no figure"
                   : "a dependency chain, or a unit that is not probed";
}
