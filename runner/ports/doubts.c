// Compares readings with the loop's loads, stores, branches and instructions.
#include "ports/doubts.h"

#include <math.h>

static double known_uops(const ProbedLoop *loop, KindSet kinds) {
    return (kinds >> UNIT_LOAD & 1 ? loop->loads : 0) + (kinds >> UNIT_STORE & 1 ? loop->stores : 0) +
           (kinds >> UNIT_BRANCH & 1 ? loop->branches : 0);
}

static bool exceeds(Pressure pressure, double limit) {
    return pressure_is_positive((Pressure){pressure.value - limit, pressure.error, pressure.unavailable});
}

// The issue slots that the loop needs if each of its instructions is a simple one.
static double simple_slots(const ProbedLoop *loop, const CoreStructure *structure) {
    bool fuses_arithmetic = structure->closing[UNIT_SLOTS] < 2;
    return loop->instructions + loop->calls + loop->updates - loop->compare_branches -
           (fuses_arithmetic ? loop->arithmetic_branches : 0);
}

bool doubts_has_many_uops(const ProbedLoop *loop, const CoreStructure *structure, const SetPressures *found) {
    double total = 0, limit = simple_slots(loop, structure);
    for (UnitKind set = 0; set < UNIT_COUNT; set++)
        total += pressure_is_positive(found->own[set]) ? found->own[set].value : 0;
    return total > limit + 0.5 || exceeds(found->confined[UNIT_SLOTS], limit);
}

// On Intel's cores the extracts' port is one of an ALU's. Where it is in no other set, nothing else uses it.
static bool is_only_for_extracts(const PortMap *map, UnitKind set) {
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        if (kind != set && map->kinds[kind].holds >> set & 1)
            return false;
    return map->kinds[set].holds == 1U << UNIT_EXTRACT;
}

// On some cores a call leaves slots empty that blockers cannot fill.
bool doubts_exceeds_limit(const ProbedLoop *loop, const CoreStructure *structure, UnitKind set,
                          Pressure confined) {
    const KindSet countable = 1U << UNIT_LOAD | 1U << UNIT_STORE | 1U << UNIT_BRANCH;
    KindSet kinds = structure->map.kinds[set].holds;
    if (set == UNIT_SLOTS)
        return (!loop->is_regular && exceeds(confined, simple_slots(loop, structure))) ||
               (loop->calls > 0 && exceeds(confined, loop->instructions + loop->calls + loop->updates));
    if (is_only_for_extracts(&structure->map, set))
        return exceeds(confined, loop->extracts);
    return !(kinds & ~countable) && exceeds(confined, known_uops(loop, kinds));
}

// A stall shows on every set, even on those whose µops are known, so one set that reads no more rules it out.
// Stores are no witness, as those that are buffered go on during a stall.
static bool stalls(const ProbedLoop *loop, const PortMap *map, const Pressure confined[UNIT_COUNT]) {
    UnitKind sets[UNIT_COUNT];
    size_t read = 0;
    for (size_t i = 0, count = port_map_sets(map, sets); i < count; i++) {
        double known = known_uops(loop, map->kinds[sets[i]].holds);
        if (confined[sets[i]].unavailable || isinf(known) || sets[i] == UNIT_STORE)
            continue;
        if (!exceeds(confined[sets[i]], known))
            return false;
        read++;
    }
    return read > 0;
}

// Blockers that wait for a narrow set's ports hide a misprediction, but those that fill the issue slots do
// not.
static const char *why_all_are_wrong(const ProbedLoop *loop, const CoreStructure *structure,
                                     const Pressure confined[UNIT_COUNT]) {
    Pressure slots = confined[UNIT_SLOTS];
    if (!loop->is_regular && (slots.unavailable || exceeds(slots, simple_slots(loop, structure))))
        return "its branches may be mispredicted";
    return stalls(loop, &structure->map, confined) ? "the loop stalls the whole core" : NULL;
}

void doubts_withhold(const ProbedLoop *loop, const CoreStructure *structure, Pressure confined[UNIT_COUNT]) {
    const char *reason = why_all_are_wrong(loop, structure, confined);
    for (UnitKind set = 0; set < UNIT_COUNT; set++) {
        if (reason && !structure->map.kinds[set].unavailable)
            confined[set] = pressure_missing(reason);
        else if (doubts_exceeds_limit(loop, structure, set, confined[set]))
            confined[set] = pressure_missing("it read more than the instructions account for");
    }
}
