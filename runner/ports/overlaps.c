// Runs the blockers of two sets together, each at its full rate. If the sets have no port in common, neither
// slows the other.
#include "ports/overlaps.h"

#include <math.h>

enum { CYCLES = 30, TRIES = 2 };
static const double MARGIN = 0.1; // µops a cycle

static bool are_apart(const PortMap *map, UnitKind a, UnitKind b) {
    return !(map->kinds[a].holds >> b & 1) && !(map->kinds[b].holds >> a & 1);
}

// They do if they hold the same narrower set, or do not fit side by side in a wider one.
static bool must_overlap(const PortMap *map, UnitKind a, UnitKind b) {
    for (const KindPorts *wider = map->kinds; wider < map->kinds + UNIT_COUNT; wider++)
        if (!wider->unavailable && wider->holds >> a & 1 && wider->holds >> b & 1 &&
            map->kinds[a].count + map->kinds[b].count > wider->count)
            return true;
    return map->kinds[a].holds & map->kinds[b].holds;
}

// A single port lies either within a set or outside it, and memory has ports of its own or all of a set's.
static bool may_overlap(const PortMap *map, UnitKind a, UnitKind b) {
    KindSet memory = 1U << UNIT_LOAD | 1U << UNIT_STORE;
    return are_apart(map, a, b) && map->kinds[a].count > 1 && map->kinds[b].count > 1 &&
           !((1U << a | 1U << b) & memory);
}

static void note_overlap(CoreStructure *structure, UnitKind a, UnitKind b, double together) {
    PortMap *map = &structure->map;
    structure->unions[a][b] = structure->unions[b][a] = together;
    for (UnitKind of_a = 0; of_a < UNIT_COUNT; of_a++) {
        for (UnitKind of_b = 0; port_map_set_of(map, of_a) == a && of_b < UNIT_COUNT; of_b++) {
            if (port_map_set_of(map, of_b) == b) {
                map->kinds[of_a].overlaps |= 1U << of_b;
                map->kinds[of_b].overlaps |= 1U << of_a;
            }
        }
    }
}

bool overlaps_find(Trials *trials, const ProbedLoop *empty, const Blockers *blockers,
                   const size_t forms[UNIT_COUNT], double slots, CoreStructure *structure, Error *error) {
    const PortMap *map = &structure->map;
    UnitKind sets[UNIT_COUNT], pairs[UNIT_COUNT * UNIT_COUNT][2];
    size_t set_count = port_map_sets(map, sets), count = 0, first = trials->count;
    for (const UnitKind *a = sets; a < sets + set_count; a++) {
        for (const UnitKind *b = sets; b < a; b++) {
            if (!may_overlap(map, *a, *b))
                continue;
            pairs[count][0] = *a;
            pairs[count++][1] = *b;
            for (unsigned cycles = CYCLES; cycles < CYCLES + TRIES; cycles++)
                trials_add(trials, (Trial){empty, blockers,
                                           .insertion.shares = {{forms[*a], cycles * map->kinds[*a].count},
                                                                {forms[*b], cycles * map->kinds[*b].count}}});
        }
    }
    if (!trials_run(trials, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        UnitKind a = pairs[i][0], b = pairs[i][1];
        double rate = NAN, apart = map->kinds[a].count + map->kinds[b].count;
        for (const Trial *trial = trials->list + first + i * TRIES;
             trial < trials->list + first + (i + 1) * TRIES; trial++)
            rate = fmax(rate, (trial->insertion.shares[0].count + trial->insertion.shares[1].count) /
                                  trial->cycles);
        double together = ceil(rate - MARGIN);
        if (together < fmin(apart, slots - MARGIN) &&
            together > fmax(map->kinds[a].count, map->kinds[b].count))
            note_overlap(structure, a, b, together);
        else if (must_overlap(map, a, b))
            note_overlap(structure, a, b, 0);
    }
    return true;
}
