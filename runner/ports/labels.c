// Checks the table's names for ports against the measured map.
#include "ports/labels.h"

#include "base/text.h"
#include "host/port_names.h"

static size_t count_common(const PortList *a, const PortList *b) {
    size_t common = 0;
    for (size_t i = 0; i < a->count; i++)
        common += text_among(a->names[i], b->text);
    return common;
}

// What the table has for the set's kinds, or NULL if it has nothing or contradicts the measurement.
static const PortList *listed_for(const PortChoices choices[UNIT_COUNT], const PortMap *map, UnitKind set) {
    const PortList *agreed = NULL;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        if (port_map_set_of(map, kind) != set || !choices[kind].count)
            continue;
        const PortList *own = NULL;
        for (size_t i = 0; i < choices[kind].count; i++)
            if (choices[kind].lists[i].count == map->kinds[set].count)
                own = &choices[kind].lists[i];
        if (!own || (agreed && count_common(own, agreed) != own->count))
            return NULL;
        agreed = own;
    }
    return agreed;
}

static bool relation_agrees(const PortMap *map, const PortList *const lists[UNIT_COUNT], UnitKind a,
                            UnitKind b) {
    size_t common = count_common(lists[a], lists[b]);
    bool a_holds = common == lists[b]->count, b_holds = common == lists[a]->count;
    bool overlap = map->kinds[a].overlaps >> b & 1 || map->kinds[b].overlaps >> a & 1;
    return a_holds == (map->kinds[a].holds >> b & 1) && b_holds == (map->kinds[b].holds >> a & 1) &&
           overlap == (common && !a_holds && !b_holds);
}

// Takes the names from the sets that disagree with the most others, so that one wrong row does not cost the
// labels of all its neighbours. Returns false if none disagrees.
static bool drop_worst(const PortMap *map, const PortList *lists[UNIT_COUNT]) {
    size_t conflicts[UNIT_COUNT] = {0}, most = 0;
    for (UnitKind a = 0; a < UNIT_COUNT; a++) {
        for (UnitKind b = 0; lists[a] && b < UNIT_COUNT; b++)
            conflicts[a] += a != b && lists[b] && !relation_agrees(map, lists, a, b);
        most = conflicts[a] > most ? conflicts[a] : most;
    }
    for (UnitKind kind = 0; most && kind < UNIT_COUNT; kind++)
        if (conflicts[kind] == most)
            lists[kind] = NULL;
    return most > 0;
}

void labels_apply(const CpuRow *row, MapKind which, PortMap *map) {
    const PortList *lists[UNIT_COUNT] = {0};
    UnitKind sets[UNIT_COUNT];
    for (size_t i = 0, count = port_map_sets(map, sets); row && row->port_names && i < count; i++)
        lists[sets[i]] = listed_for(row->port_names->kinds[which], map, sets[i]);
    while (drop_worst(map, lists))
        continue;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        const PortList *list = lists[port_map_set_of(map, kind)];
        map->kinds[kind].ports = list ? list->text : NULL;
    }
}
