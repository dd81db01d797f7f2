// Draws counted, probed and modelled µops on the same sets of ports.
#include "figures/set_panels.h"

#include "figures/set_uops.h"
#include "figures/uops.h"

#include <math.h>

static const double LEAST_DRAWN_UOPS = 0.05; // in a copy of the body

enum { MAX_NAMED_KINDS = 2 };

// One group of bars.
typedef struct {
    UnitKind set;
    bool is_total;
} Group;

typedef struct {
    SetUops *list;
    size_t count;
} Loops;

typedef struct {
    bool counted, probed, modelled;
} Origins;

static Origins origins_of(const SetUops *loop) {
    Origins has = {0};
    for (const UnitKind *set = loop->sets; set < loop->sets + loop->set_count; set++) {
        has.counted |= isfinite(loop->total[*set].counted.value);
        has.probed |= isfinite(loop->own[*set].probed.value);
        has.modelled |= isfinite(loop->own[*set].modelled.value);
    }
    return has;
}

// A gap among probed values takes room too, so that it is not taken for 0.
static bool needs_room(const SetUops *loop, Group group) {
    const OriginUops *uops = group.is_total ? &loop->total[group.set] : &loop->own[group.set];
    double least = LEAST_DRAWN_UOPS / loop->point->per;
    if (group.is_total)
        return loop->holds_others[group.set] && uops->counted.value >= least;
    if (isnan(uops->probed.value) && origins_of(loop).probed)
        return true;
    return uops->counted.value >= least || uops->modelled.value >= least ||
           port_map_is_used(loop->point, uops->probed.value, uops->probed.low);
}

// Loops with the same map get the same groups.
static size_t groups_of(const Loops *loops, const SetUops *loop, Group groups[2 * UNIT_COUNT]) {
    size_t count = 0;
    for (size_t i = 0; i < 2 * loop->set_count; i++) {
        Group group = {loop->sets[i / 2], i % 2};
        bool needed = false;
        for (const SetUops *other = loops->list; other < loops->list + loops->count; other++)
            needed |= other->info == loop->info && other->which == loop->which && needs_room(other, group);
        if (needed)
            groups[count++] = group;
    }
    return count;
}

// Such as "p06 shift, branch", or "all of p0156".
static const char *name_of(Arena *arena, const PortMap *map, Group group) {
    const char *label = port_map_label(arena, map, group.set);
    if (group.is_total)
        return arena_format(arena, "all of %s", label);
    Buffer name = {0};
    size_t named = 0;
    buffer_text(&name, map->kinds[group.set].ports ? label : "");
    for (UnitKind kind = 0; kind < UNIT_COUNT; kind++) {
        if (port_map_set_of(map, kind) != group.set)
            continue;
        if (named < MAX_NAMED_KINDS) {
            buffer_separate(&name, named ? ", " : " ");
            buffer_text(&name, unit_names[kind]);
        }
        if (named++ == MAX_NAMED_KINDS)
            buffer_text(&name, "…");
    }
    return buffer_finish(&name, arena);
}

static Panel panel_of(const FigureData *figure, const SetUops *loop, const char *title, const Group *groups,
                      size_t count) {
    Arena *arena = figure->arena;
    const char **names = NEW(arena, const char *, count);
    Datum *counted = NEW(arena, Datum, count), *probed = NEW(arena, Datum, count),
          *modelled = NEW(arena, Datum, count);
    for (size_t i = 0; i < count; i++) {
        const OriginUops *uops = groups[i].is_total ? &loop->total[groups[i].set] : &loop->own[groups[i].set];
        names[i] = name_of(arena, &loop->map, groups[i]);
        counted[i] = uops->counted;
        probed[i] = uops_rounded(uops->probed);
        modelled[i] = uops->modelled;
    }
    Origins has = origins_of(loop);
    Series *series = NULL;
    size_t series_count = 0;
    if (has.counted)
        *PUSH(arena, series, series_count) = (Series){COUNTED_LABEL, counted, count, STYLE_MEASURED};
    if (has.probed)
        *PUSH(arena, series, series_count) = (Series){PROBED_LABEL, probed, count, STYLE_PROBED};
    if (has.modelled)
        *PUSH(arena, series, series_count) = (Series){MODELLED_LABEL, modelled, count, STYLE_MODELLED};
    Dimension sets = {.label = loop->which == MAP_WIDE ? "set of ports, in 512-bit code" : "set of ports",
                      .categories = names,
                      .category_count = count};
    return (Panel){
        .title = title,
        .bars = {.categories = figure_scale(&figure->cell->x_scale, sets),
                 .values = figure_scale(&figure->cell->y_scale, (Dimension){.label = uops_unit(figure)}),
                 .series = series,
                 .series_count = series_count}};
}

static void add_line(FigureData *figure, const SetUops *loop, const char *title, Buffer *lines) {
    Arena *arena = figure->arena;
    const char *gaps, *usage = port_map_usage(arena, loop->info, loop->point, &gaps),
                      *disagreements = set_uops_disagreements(arena, loop);
    const Estimate *slots = point_estimate(loop->point, UNIT_PREFIX "slots", ORIGIN_PROBED);
    Buffer line = {0};
    if (usage) {
        buffer_format(&line, "probed %s", usage);
        if (slots && isfinite(slots->value))
            buffer_format(&line, ", issue slots %s",
                          port_map_count_text(arena, slots->value, slots->low, slots->high));
    } else if (loop->point->probed_count) {
        sentence_add(&figure->note, "Where nothing was probed: %s", gaps);
        figure_reason(figure, gaps, "probed ports");
    }
    if (loop->point->bound) {
        buffer_separate(&line, "; ");
        buffer_format(&line, "bound by %s", loop->point->bound);
    }
    if (*disagreements) {
        buffer_separate(&line, "; ");
        buffer_text(&line, disagreements);
    }
    if (usage && gaps)
        buffer_format(&line, "; no value for %s", gaps);
    if (line.length)
        buffer_format(lines, "%s: %s.\n", title, line.bytes);
    buffer_free(&line);
}

static void explain_bars(FigureData *figure, const SetUops *loop) {
    Arena *arena = figure->arena;
    const char *missing = port_map_missing(arena, &loop->map);
    sentence_add(&figure->note, "A µop is drawn once, under the narrowest set that holds its ports");
    if (missing)
        sentence_add(&figure->note, "The probe has no figure for %s", missing);
    if (origins_of(loop).counted)
        sentence_add(&figure->note,
                     "Counts cannot be split into sets, so they stand only where no other µops "
                     "reach those ports");
    for (const UnitKind *set = loop->sets; set < loop->sets + loop->set_count; set++) {
        const Estimate *modelled = point_estimate(
            loop->point, arena_format(arena, SET_PREFIX "%s", unit_names[*set]), ORIGIN_MODELLED);
        if (modelled && isfinite(modelled->value))
            uops_explain_model(figure, modelled->note);
        else if (modelled)
            sentence_add(&figure->note, "No modelled bar for %s: %s", port_map_label(arena, &loop->map, *set),
                         modelled->note);
    }
}

SetPanels set_panels_make(FigureData *figure) {
    Arena *arena = figure->arena;
    size_t shown = uops_shown_count(figure);
    Loops loops = {NEW(arena, SetUops, shown), shown};
    SetPanels made = {.is_modelled = NEW(arena, bool, shown)};
    Buffer lines = {0};
    for (size_t i = 0; i < shown; i++)
        loops.list[i] = set_uops_read(arena, &figure->points[i]);
    for (size_t i = 0; i < shown; i++) {
        const SetUops *loop = &loops.list[i];
        const char *title = figure_label(figure, &figure->points[i], NO_KEY, NO_KEY);
        if (port_map_is_predated_by(loop->point))
            continue;
        add_line(figure, loop, title, &lines);
        Origins has = origins_of(loop);
        Group groups[2 * UNIT_COUNT];
        size_t count = groups_of(&loops, loop, groups);
        if (!count || !(has.probed || has.modelled))
            continue;
        made.is_modelled[i] = has.modelled;
        *PUSH(arena, made.panels, made.count) = panel_of(figure, loop, title, groups, count);
        explain_bars(figure, loop);
    }
    made.lines = buffer_finish(&lines, arena);
    return made;
}
