// Reads the three origins onto the sets of ports, and compares them.
#include "figures/set_uops.h"

#include "base/text.h"
#include "figures/uops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Two origins agree if they differ by no more than their intervals, or than either of these.
static const double TOLERATED_UOPS = 0.25, TOLERATED_SHARE = 0.03;

enum { ALL_FP_PIPES = 0xf };

// The numbers in a text such as "0 6" or "port_2_3", as a mask; 0 if one of them does not fit.
static uint64_t numbers_in(const char *text) {
    uint64_t mask = 0;
    for (char *at = strpbrk(text, "0123456789"); at; at = strpbrk(at, "0123456789")) {
        unsigned long number = strtoul(at, &at, 10);
        if (number >= 64)
            return 0;
        mask |= UINT64_C(1) << number;
    }
    return mask;
}

// The sum of the counters that cover exactly the named ports.
static Datum counted_on(const Point *point, const char *ports) {
    const char *prefix = !ports                                               ? NULL
                         : text_match(NULL, ports, "^[0-9 ]+$", NULL, 0)      ? "port_"
                         : text_match(NULL, ports, "^(FP[0-9] ?)+$", NULL, 0) ? "fp_pipe_"
                                                                              : NULL;
    if (!prefix)
        return figure_plain_datum(NAN);
    uint64_t wanted = numbers_in(ports), covered = 0;
    Datum sum = {.mark = MARK_OK};
    for (const Estimate *at = point->estimates; at < point->estimates + point->estimate_count; at++) {
        uint64_t own =
            at->origin == ORIGIN_COUNTED && text_starts(at->name, prefix) ? numbers_in(at->name) : 0;
        if (own && !(own & ~wanted) && !(own & covered)) {
            uops_accumulate(&sum, uops_datum(at));
            covered |= own;
        }
    }
    return wanted && covered == wanted ? sum : figure_plain_datum(NAN);
}

// Whether every µop that reaches the set's ports is confined to them. A map may lack kinds, so this must be
// known of the set itself, and not only follow from the absence of a wider one.
static bool takes_no_other_uops(const SetUops *uops, UnitKind set) {
    const PortMap *map = &uops->map;
    for (const UnitKind *other = uops->sets; other < uops->sets + uops->set_count; other++)
        if (*other != set && (map->kinds[*other].holds | map->kinds[*other].overlaps) >> set & 1)
            return false;
    // Where port 7 has a counter to itself, it shares the stores' addresses with the ports of loads.
    if (set == UNIT_LOAD)
        return !point_estimate(uops->point, "port_7", ORIGIN_COUNTED);
    const char *ports = map->kinds[set].ports;
    return set == UNIT_ALU || set == UNIT_STORE ||
           (ports && text_starts(ports, "FP") && numbers_in(ports) == ALL_FP_PIPES);
}

static Datum datum_of(Arena *arena, const Point *point, const char *prefix, UnitKind kind, Origin origin) {
    const Estimate *estimate =
        point_estimate(point, arena_format(arena, "%s%s", prefix, unit_names[kind]), origin);
    return estimate ? uops_datum(estimate) : figure_plain_datum(NAN);
}

static void read_set(Arena *arena, SetUops *uops, UnitKind set) {
    const Point *point = uops->point;
    OriginUops *own = &uops->own[set], *total = &uops->total[set];
    own->probed = datum_of(arena, point, SET_PREFIX, set, ORIGIN_PROBED);
    own->modelled = total->modelled = datum_of(arena, point, SET_PREFIX, set, ORIGIN_MODELLED);
    total->probed = datum_of(arena, point, UNIT_PREFIX, set, ORIGIN_PROBED);
    for (const UnitKind *other = uops->sets; other < uops->sets + uops->set_count; other++) {
        if (*other == set || !(uops->map.kinds[set].holds >> *other & 1))
            continue;
        uops->holds_others[set] = true;
        uops_accumulate(&total->modelled, datum_of(arena, point, SET_PREFIX, *other, ORIGIN_MODELLED));
    }
    total->counted = counted_on(point, takes_no_other_uops(uops, set) ? uops->map.kinds[set].ports : NULL);
    own->counted = uops->holds_others[set] ? figure_plain_datum(NAN) : total->counted;
}

SetUops set_uops_read(Arena *arena, const SelectedPoint *selected) {
    SetUops uops = {.point = selected->point,
                    .info = stored_run_info(&selected->run_cell->results->run, selected->point->earlier_run),
                    .which = port_map_kind_of(selected->point)};
    port_map_read(arena, uops.info, uops.which, &uops.map);
    uops.set_count = port_map_sets(&uops.map, uops.sets);
    for (size_t i = 0; i < uops.set_count; i++)
        read_set(arena, &uops, uops.sets[i]);
    return uops;
}

// False if either is missing or noisy. fmin and fmax pass over an interval that is missing.
static bool is_below(const Point *point, Datum a, Datum b) {
    return a.mark != MARK_NOISY && b.mark != MARK_NOISY && fmax(a.value, a.high) < fmin(b.value, b.low) &&
           b.value - a.value > fmax(TOLERATED_UOPS / point->per, TOLERATED_SHARE * b.value);
}

static bool differ(const Point *point, Datum a, Datum b) {
    return is_below(point, a, b) || is_below(point, b, a);
}

static const char *text_of(Arena *arena, Datum datum) {
    return port_map_count_text(arena, datum.value, datum.low, datum.high);
}

static void compare_model(Arena *arena, const SetUops *uops, Buffer *text) {
    size_t count = 0;
    for (const UnitKind *set = uops->sets; set < uops->sets + uops->set_count; set++) {
        const OriginUops *own = &uops->own[*set];
        if (differ(uops->point, own->modelled, own->probed))
            buffer_format(text, "%s%s on %s (probed %s)", count++ ? ", " : "the model has ",
                          text_of(arena, own->modelled), port_map_label(arena, &uops->map, *set),
                          text_of(arena, own->probed));
    }
}

// A count that is not comparable is still an upper limit for the µops that are confined to its ports.
static void compare_counts(Arena *arena, const SetUops *uops, Buffer *text) {
    size_t count = 0;
    for (const UnitKind *set = uops->sets; set < uops->sets + uops->set_count; set++) {
        const OriginUops *total = &uops->total[*set];
        bool is_probed = isfinite(total->probed.value);
        Datum counted = counted_on(uops->point, uops->map.kinds[*set].ports),
              other = is_probed ? total->probed : total->modelled;
        if (!is_below(uops->point, counted, other) && !differ(uops->point, total->counted, other))
            continue;
        buffer_separate(text, count ? ", " : "; ");
        buffer_format(text, "%s%s on %s%s (%s %s)", count++ ? "" : "the counters have ",
                      text_of(arena, counted), uops->holds_others[*set] ? "all of " : "",
                      port_map_label(arena, &uops->map, *set), is_probed ? "probed" : "modelled",
                      text_of(arena, other));
    }
}

const char *set_uops_disagreements(Arena *arena, const SetUops *uops) {
    Buffer text = {0};
    compare_model(arena, uops, &text);
    compare_counts(arena, uops, &text);
    return buffer_finish(&text, arena);
}
