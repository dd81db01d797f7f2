// Matches the model's ports with the measured sets through the blockers, which both have run.
#include "ports/model_sets.h"

#include "arch/fusion.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "base/text.h"
#include "ports/model_uops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ModelledCore *core;
    ModelPorts ports;
    UnitKind sets[UNIT_COUNT];
    size_t set_count;
    PortMask masks[UNIT_COUNT]; // for each set, its ports in the model
    const char *reasons[UNIT_COUNT];
} Matching;

typedef struct {
    InstructionUops **list;
    size_t count;
} Instructions;

static int count_error(const Matching *matching, UnitKind kind, PortMask mask) {
    return abs(__builtin_popcountll(mask) - (int)matching->core->map->kinds[kind].count);
}

// Where the model has different ports for the kinds of one set, the nearest in number stand for it.
static PortMask mask_of_set(const Matching *matching, UnitKind set) {
    PortMask best = 0;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        PortMask mask = matching->ports.masks[kind];
        if (mask && port_map_set_of(matching->core->map, kind) == set &&
            (!best || count_error(matching, set, mask) < count_error(matching, set, best)))
            best = mask;
    }
    return best;
}

// Of sets that the model gives the same ports, only one that fits better than the others gets their µops.
static const char *why_unmatched(const Matching *matching, UnitKind set) {
    PortMask mask = matching->masks[set];
    if (set == UNIT_LOAD || set == UNIT_STORE)
        return matching->ports.counts[set] ? NULL : "the model has no ports for it";
    if (!mask)
        return "the model has no one set of ports for it";
    for (const UnitKind *other = matching->sets; other < matching->sets + matching->set_count; other++)
        if (*other != set && matching->masks[*other] == mask &&
            count_error(matching, *other, mask) <= count_error(matching, set, mask))
            return "the model does not tell it from another set";
    return NULL;
}

static void match_sets(Matching *matching) {
    matching->set_count = port_map_sets(matching->core->map, matching->sets);
    for (size_t i = 0; i < matching->set_count; i++)
        matching->masks[matching->sets[i]] = mask_of_set(matching, matching->sets[i]);
    for (size_t i = 0; i < matching->set_count; i++)
        matching->reasons[matching->sets[i]] = why_unmatched(matching, matching->sets[i]);
}

// Whether the kind lies in the same sets in the model as it does in the core. Only sets that the model has
// with the right number of ports are asked.
static bool lies_as_measured(const Matching *matching, UnitKind kind) {
    PortMask own = matching->ports.masks[kind];
    for (const UnitKind *set = matching->sets; own && set < matching->sets + matching->set_count; set++) {
        PortMask mask = matching->masks[*set];
        if (mask && !count_error(matching, *set, mask) &&
            ((own & mask) == own) != (matching->core->map->kinds[*set].holds >> kind & 1))
            return false;
    }
    return true;
}

static const char *differences_of(Arena *arena, const Matching *matching) {
    Buffer text = {0};
    for (UnitKind kind = UNIT_SLOTS + 1; kind < UNIT_COUNT; kind++) {
        const KindPorts *measured = &matching->core->map->kinds[kind];
        unsigned count = matching->ports.counts[kind];
        if (measured->unavailable || !count || (count == measured->count && lies_as_measured(matching, kind)))
            continue;
        buffer_separate(&text, ", ");
        buffer_text(&text, unit_names[kind]);
        if (count != measured->count)
            buffer_format(&text, " (%u port%s, not %u)", count, count == 1 ? "" : "s", measured->count);
    }
    return text.length ? buffer_finish(&text, arena) : NULL;
}

// The set with the fewest ports in the model that holds these, or UNIT_COUNT.
static UnitKind narrowest_set(const Matching *matching, PortMask ports) {
    UnitKind best = UNIT_COUNT;
    for (const UnitKind *set = matching->sets; set < matching->sets + matching->set_count; set++)
        if (!matching->reasons[*set] && !(ports & ~matching->masks[*set]) &&
            (best == UNIT_COUNT ||
             __builtin_popcountll(matching->masks[*set]) < __builtin_popcountll(matching->masks[best])))
            best = *set;
    return best;
}

// Stores with no set of their own belong to the loads' set, if that was seen to hold them.
static UnitKind set_of_stores(const PortMap *map) {
    bool with_loads = map->kinds[UNIT_STORE].unavailable && map->kinds[UNIT_LOAD].holds >> UNIT_STORE & 1;
    return port_map_set_of(map, with_loads ? UNIT_LOAD : UNIT_STORE);
}

static void add_up(const Matching *matching, const Instructions *instructions, LoopSets *loop) {
    const ModelledCore *core = matching->core;
    double uops[UNIT_COUNT + 1] = {0};
    bool refused = false;
    for (size_t i = 0; i < instructions->count; i++) {
        const InstructionUops *own = instructions->list[i],
                              *next = instructions->list[(i + 1) % instructions->count];
        bool fused = core->fuses && arch_fuses(core->fuses, own->text, next->text) &&
                     (!core->map->splits_arithmetic || arch_fuses("cmp test", own->text, next->text));
        refused |= own->refused;
        uops[port_map_set_of(core->map, UNIT_LOAD)] += own->loads;
        uops[set_of_stores(core->map)] += own->stores;
        for (size_t j = 0; !fused && j < own->group_count; j++)
            uops[narrowest_set(matching, own->groups[j].ports)] += own->groups[j].count;
    }
    for (const UnitKind *set = matching->sets; set < matching->sets + matching->set_count; set++) {
        loop->reasons[*set] = refused ? "the model has no table for an instruction" : matching->reasons[*set];
        loop->uops[*set] = loop->reasons[*set] ? NAN : uops[*set];
    }
}

// Adds to `distinct` the instructions that `seen` does not have yet.
static Instructions split_lines(Arena *arena, const char *source, Map *seen, Instructions *distinct) {
    Instructions lines = {0};
    char *rest = arena_text(arena, source);
    for (char *line; (line = strsep(&rest, "\n")) && *text_trim(line);) {
        void **slot = map_slot(arena, seen, hash_text(HASH_START, line));
        if (!*slot) {
            *slot = arena_copy(arena, &(InstructionUops){.text = text_trim(line)}, sizeof(InstructionUops));
            *PUSH(arena, distinct->list, distinct->count) = *slot;
        }
        *PUSH(arena, lines.list, lines.count) = *slot;
    }
    return lines;
}

bool model_sets_find(Arena *arena, const ModelledCore *core, LoopSets *const *loops, size_t count,
                     const char **differences, Error *error) {
    Instructions distinct = {0}, *lines = NEW(arena, Instructions, count);
    Map seen = {0};
    Matching matching = {.core = core};
    for (size_t i = 0; i < count; i++)
        lines[i] = split_lines(arena, loops[i]->source, &seen, &distinct);
    if (!model_uops_find(arena, core->mca, core->which, distinct.list, distinct.count, &matching.ports,
                         error))
        return false;
    match_sets(&matching);
    *differences = differences_of(arena, &matching);
    for (size_t i = 0; i < count; i++)
        add_up(&matching, &lines[i], loops[i]);
    return true;
}
