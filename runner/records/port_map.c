// Names a core's sets of ports, and keeps them in a run's info.
#include "records/port_map.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const unit_names[UNIT_COUNT] = {"slots", "alu",   "mul",     "shift",   "branch", "load",
                                            "store", "fadd",  "fmul",    "shuffle", "valu",   "vshift",
                                            "vmul",  "align", "extract", "bits"};

UnitKind port_map_set_of(const PortMap *map, UnitKind kind) {
    for (UnitKind other = 0; !map->kinds[kind].unavailable && other < kind; other++)
        if (!map->kinds[other].unavailable && map->kinds[other].holds >> kind & 1 &&
            map->kinds[kind].holds >> other & 1)
            return other;
    return kind;
}

static bool is_set(const PortMap *map, UnitKind kind) {
    return kind != UNIT_SLOTS && !map->kinds[kind].unavailable && port_map_set_of(map, kind) == kind;
}

// Memory comes after arithmetic, and narrow sets before wide ones.
static uint64_t rank_of(const PortMap *map, UnitKind kind) {
    bool memory = kind == UNIT_LOAD || kind == UNIT_STORE;
    return (uint64_t)memory << 32 | map->kinds[kind].count;
}

size_t port_map_sets(const PortMap *map, UnitKind sets[UNIT_COUNT]) {
    size_t count = 0;
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        if (!is_set(map, kind))
            continue;
        size_t place = count++;
        for (; place && rank_of(map, sets[place - 1]) > rank_of(map, kind); place--)
            sets[place] = sets[place - 1];
        sets[place] = kind;
    }
    return count;
}

// "0 6" gives "p06", and "ALU1 ALU2" gives "ALU12". Port 10 is written A, and port 11 B. Numbers that
// have no such digit are kept apart, as in "p20.21".
static const char *label_of_ports(Arena *arena, const char *ports) {
    Buffer label = {0};
    size_t count;
    const char **names = text_words(arena, ports, &count), *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t letters = strcspn(names[i], "0123456789");
        const char *prefix = letters ? arena_copy(arena, names[i], letters) : "p";
        if (!text_equal(prefix, previous))
            buffer_format(&label, "%s%s", previous ? "+" : "", prefix);
        unsigned long number = strtoul(names[i] + letters, NULL, 10);
        if (number > 0xf)
            buffer_format(&label, "%s%lu", text_equal(prefix, previous) ? "." : "", number);
        else if (names[i][letters])
            buffer_format(&label, "%lX", number);
        previous = prefix;
    }
    return buffer_finish(&label, arena);
}

static const char *names_of(Arena *arena, KindSet kinds, const char *separator) {
    Buffer names = {0};
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        if (kinds >> kind & 1) {
            buffer_separate(&names, separator);
            buffer_text(&names, unit_names[kind]);
        }
    }
    return buffer_finish(&names, arena);
}

const char *port_map_label(Arena *arena, const PortMap *map, UnitKind kind) {
    UnitKind set = port_map_set_of(map, kind);
    if (map->kinds[set].ports)
        return label_of_ports(arena, map->kinds[set].ports);
    KindSet same = 0;
    for (UnitKind other = 0; other < UNIT_COUNT; other++)
        same |= (KindSet)(port_map_set_of(map, other) == set) << other;
    return names_of(arena, same, "/");
}

static const char *key_of(Arena *arena, MapKind which, const char *what, UnitKind kind) {
    return arena_format(arena, "%s%s:%s", which == MAP_WIDE ? "wide_" : "", what, unit_names[kind]);
}

void port_map_write(Arena *arena, Properties *info, MapKind which, const PortMap *map) {
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        const KindPorts *own = &map->kinds[kind];
        const Property rows[] = {{"probe", own->unavailable ? own->unavailable : "passed"},
                                 {"units", own->width > 0 ? arena_format(arena, "%.2f", own->width) : ""},
                                 {"shares", names_of(arena, own->holds & ~(1U << kind), ", ")},
                                 {"overlaps", names_of(arena, own->overlaps, ", ")},
                                 {"ports", own->ports ? own->ports : ""}};
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            properties_set(arena, info, key_of(arena, which, rows[i].key, kind), rows[i].value);
    }
}

static KindSet kinds_of(Arena *arena, const char *names) {
    KindSet kinds = 0;
    char *rest = arena_text(arena, names);
    for (const char *name; (name = strsep(&rest, ", "));)
        for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
            kinds |= (KindSet)text_equal(name, unit_names[kind]) << kind;
    return kinds;
}

bool port_map_read(Arena *arena, const Properties *info, MapKind which, PortMap *map) {
    enum { MAX_PORTS = 64 };
    bool known = *properties_get(info, key_of(arena, which, "probe", UNIT_COUNT - 1));
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        const char *verdict = properties_get(info, key_of(arena, which, "probe", kind)),
                   *ports = properties_get(info, key_of(arena, which, "ports", kind));
        double width = strtod(properties_get(info, key_of(arena, which, "units", kind)), NULL);
        width = width > 0 && width < MAX_PORTS ? width : 0;
        bool passed = text_equal(verdict, "passed") && round(width) > 0;
        map->kinds[kind] = (KindPorts){
            .unavailable = !known   ? "the run has no map of the ports"
                           : passed ? NULL
                                    : verdict,
            .width = width,
            .count = (unsigned)round(width),
            .holds = 1U << kind | kinds_of(arena, properties_get(info, key_of(arena, which, "shares", kind))),
            .overlaps = kinds_of(arena, properties_get(info, key_of(arena, which, "overlaps", kind))),
            .ports = *ports ? ports : NULL};
    }
    return known;
}

MapKind port_map_kind_of(const Point *point) {
    const Listing *listing = &point->listing;
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++)
        if (strstr(at->text, "zmm") && point_runs(point, at))
            return MAP_WIDE;
    return MAP_USUAL;
}

// A whole number if the interval has one, and otherwise no more digits than the interval supports.
static const char *count_text(Arena *arena, const Estimate *uops) {
    double whole = round(uops->value);
    if (whole >= uops->low && whole <= uops->high)
        return arena_format(arena, "%.0f", whole);
    return arena_format(arena, "%.*f", uops->high - uops->value < 0.05 ? 2 : 1, uops->value);
}

const char *port_map_usage(Arena *arena, const Properties *info, const Point *point, const char **gaps) {
    PortMap map;
    UnitKind sets[UNIT_COUNT];
    Buffer usage = {0}, reasons = {0};
    port_map_read(arena, info, port_map_kind_of(point), &map);
    size_t given = 0, count = port_map_sets(&map, sets);
    for (size_t i = 0; i < count; i++) {
        const Estimate *uops =
            point_estimate(point, arena_format(arena, SET_PREFIX "%s", unit_names[sets[i]]), ORIGIN_PROBED);
        const char *reason = uops ? uops->note : point->note ? point->note : "it was not probed";
        if (uops && isfinite(uops->value)) {
            given++;
            if (uops->low > 0) {
                buffer_separate(&usage, " + ");
                buffer_format(&usage, "%s*%s", count_text(arena, uops), port_map_label(arena, &map, sets[i]));
            }
        } else if (reason && !(reasons.length && strstr(reasons.bytes, reason))) {
            buffer_separate(&reasons, "; ");
            buffer_text(&reasons, reason);
        }
    }
    if (!count)
        buffer_text(&reasons, map.kinds[UNIT_ALU].unavailable ? map.kinds[UNIT_ALU].unavailable : "");
    *gaps = reasons.length ? buffer_finish(&reasons, arena) : NULL;
    buffer_free(&reasons);
    if (!usage.length)
        return given ? "none" : NULL;
    return buffer_finish(&usage, arena);
}
