// Names a core's sets of ports, and keeps them in a run's info.
#include "records/port_map.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPLIT "not with arithmetic"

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
    return (uint64_t)memory << 32 | map->kinds[kind].count << 8 |
           (unsigned)__builtin_popcount(map->kinds[kind].holds);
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
        size_t letters = strlen(names[i]);
        while (letters && strchr("0123456789", names[i][letters - 1]))
            letters--;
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
    properties_set(arena, info, key_of(arena, which, "fusion", UNIT_BRANCH),
                   map->splits_arithmetic ? SPLIT : "");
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
    map->splits_arithmetic =
        text_equal(properties_get(info, key_of(arena, which, "fusion", UNIT_BRANCH)), SPLIT);
    return known;
}

MapKind port_map_kind_of(const Point *point) {
    const Listing *listing = &point->listing;
    for (const Instruction *at = listing->instructions; at < listing->instructions + listing->count; at++)
        if (strstr(at->text, "zmm") && point_runs(point, at))
            return MAP_WIDE;
    return MAP_USUAL;
}

bool port_map_is_predated_by(const Point *point) {
    for (const RangedValue *at = point->probed; at < point->probed + point->probed_count; at++)
        if (text_starts(at->metric, UNIT_PREFIX) &&
            text_equal(at->metric + strlen(UNIT_PREFIX), unit_names[UNIT_VALU]))
            return false;
    return point->probed_count > 0;
}

bool port_map_is_used(const Point *point, double value, double low) {
    static const double MIN_PER_COPY =
        0.15; // less is the work of the loop round the copies of an instruction
    if (point->generated && value < MIN_PER_COPY)
        return false;
    return isnan(low) ? value > 0 : low > 0 || value * point->per >= 0.5;
}

const char *port_map_count_text(Arena *arena, double value, double low, double high) {
    enum { MAX_DECIMALS = 4 };
    double whole = round(value), error = high - value;
    if (isnan(error))
        return arena_format(arena, "%.*g", value < 1000 ? 3 : 15, value < 1000 ? value : whole);
    if (whole >= low && whole <= high && whole > 0)
        return arena_format(arena, "%s%.0f", error > 0.5 ? "~" : "", whole);
    double decimals = error > 0 ? ceil(-log10(2 * error) + 1e-3) : 2;
    return value == 0 ? "0" : arena_format(arena, "%.*f", (int)fmax(1, fmin(decimals, MAX_DECIMALS)), value);
}

// Names each kind that has a reason, as in "p1, p5 (one reason), p06 (another)". NULL if none has.
static const char *by_reason(Arena *arena, const char *const *names, const char *reasons[UNIT_COUNT]) {
    Buffer text = {0};
    for (UnitKind first = 0; first < UNIT_COUNT; first++) {
        const char *reason = reasons[first];
        for (UnitKind kind = first; reason && kind < UNIT_COUNT; kind++) {
            if (text_equal(reasons[kind], reason)) {
                buffer_separate(&text, ", ");
                buffer_text(&text, names[kind]);
                reasons[kind] = NULL;
            }
        }
        if (reason)
            buffer_format(&text, " (%s)", reason);
    }
    return text.length ? buffer_finish(&text, arena) : NULL;
}

const char *port_map_missing(Arena *arena, const PortMap *map) {
    const char *reasons[UNIT_COUNT];
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
        reasons[kind] = map->kinds[kind].unavailable;
    return by_reason(arena, unit_names, reasons);
}

static const Estimate *uops_of(Arena *arena, const Point *point, const char *prefix, UnitKind kind,
                               Origin origin) {
    return point_estimate(point, arena_format(arena, "%s%s", prefix, unit_names[kind]), origin);
}

// The ALUs' reason stands for all, since every loop needs them.
static const char *why_no_usage(Arena *arena, const PortMap *map, const Point *point) {
    const Estimate *uops = uops_of(arena, point, SET_PREFIX, port_map_set_of(map, UNIT_ALU), ORIGIN_PROBED);
    if (!uops)
        uops = uops_of(arena, point, UNIT_PREFIX, UNIT_ALU, ORIGIN_PROBED);
    if (uops && uops->note)
        return uops->note;
    if (point->status >= STATUS_SKIPPED && point->note)
        return point->note;
    return map->kinds[UNIT_ALU].unavailable ? map->kinds[UNIT_ALU].unavailable : "it was not probed";
}

static const char *usage_from(Arena *arena, const PortMap *map, const Point *point, Origin origin,
                              const char **gaps) {
    UnitKind sets[UNIT_COUNT];
    const char *labels[UNIT_COUNT] = {0}, *reasons[UNIT_COUNT] = {0};
    Buffer usage = {0};
    size_t given = 0;
    for (size_t i = 0, count = port_map_sets(map, sets); i < count; i++) {
        const Estimate *uops = uops_of(arena, point, SET_PREFIX, sets[i], origin);
        labels[sets[i]] = port_map_label(arena, map, sets[i]);
        if (!uops || !isfinite(uops->value)) {
            reasons[sets[i]] = uops && uops->note ? uops->note : "it was not probed";
            continue;
        }
        given++;
        if (port_map_is_used(point, uops->value, uops->low)) {
            buffer_separate(&usage, " + ");
            buffer_format(&usage, "%s*%s", port_map_count_text(arena, uops->value, uops->low, uops->high),
                          labels[sets[i]]);
        }
    }
    *gaps = by_reason(arena, labels, reasons);
    if (!usage.length)
        return given ? "none" : NULL;
    return buffer_finish(&usage, arena);
}

const char *port_map_usage(Arena *arena, const Properties *info, const Point *point, const char **gaps) {
    PortMap map;
    port_map_read(arena, info, port_map_kind_of(point), &map);
    const char *usage = usage_from(arena, &map, point, ORIGIN_PROBED, gaps);
    if (!usage)
        *gaps = why_no_usage(arena, &map, point);
    return usage;
}

const char *port_map_modelled_usage(Arena *arena, const Properties *info, const Point *point) {
    PortMap map;
    port_map_read(arena, info, port_map_kind_of(point), &map);
    const char *gaps, *usage = usage_from(arena, &map, point, ORIGIN_MODELLED, &gaps);
    return usage && gaps ? arena_format(arena, "%s, with no value for %s", usage, gaps) : usage;
}
