// Draws the µops on each kind of unit, their share of its capacity, and what bounds the loop.
#include "figures/probed.h"

#include "figures/uops.h"
#include "records/port_map.h"

#include <math.h>
#include <stdlib.h>

#define CAPTION "Pressure on each kind of unit, probed by timing"

#define KIND_COUNT (UNIT_SHUFFLE + 1)

// What the run's info says of a unit: under "units", how many µops it takes in a cycle; under "shares", which
// other kinds of µop use its hardware.
static const char *property_of(Arena *arena, const SelectedPoint *selected, const char *prefix,
                               UnitKind unit) {
    return properties_get(stored_run_info(&selected->run_cell->results->run, selected->point->earlier_run),
                          arena_format(arena, "%s:%s", prefix, unit_names[unit]));
}

static Panel panel_of(Arena *arena, const char *title, const char *label, const Datum *data) {
    Series *series = NEW(arena, Series, 1);
    *series = (Series){"probed (inferred from timing)", data, KIND_COUNT, STYLE_PROBED};
    return (Panel){
        .title = title,
        .bars = {
            .categories = {.label = "kind of unit", .categories = unit_names, .category_count = KIND_COUNT},
            .values = {.label = label},
            .series = series,
            .series_count = 1}};
}

// Fills in each unit's µops, and the percentage of its capacity that they take. Returns whether any unit has
// a value.
static bool read_units(FigureData *figure, const SelectedPoint *selected, Datum *uops, Datum *percentages) {
    Arena *arena = figure->arena;
    const Estimate *cycles = point_estimate(selected->point, "cycles", ORIGIN_COUNT);
    bool any = false;
    for (UnitKind unit = 0; unit < KIND_COUNT; unit++) {
        const Estimate *probed =
            point_estimate(selected->point, arena_format(arena, "unit_%s", unit_names[unit]), ORIGIN_PROBED);
        double uops_per_cycle = round(strtod(property_of(arena, selected, "units", unit), NULL));
        double to_percent = 100 / (uops_per_cycle * cycles->value);
        Datum exact = probed ? uops_datum(probed) : figure_plain_datum(NAN);
        uops[unit] = uops_rounded(exact);
        percentages[unit] = uops_rounded((Datum){.value = exact.value * to_percent,
                                                 .low = exact.low * to_percent,
                                                 .high = exact.high * to_percent,
                                                 .mark = uops_datum(cycles).mark});
        any |= isfinite(uops[unit].value);
        if (probed && probed->note)
            sentence_add(
                &figure->note, "Where nothing was probed: %s",
                figure_reason(figure, probed->note, arena_format(arena, "probed %s bars", unit_names[unit])));
    }
    return any;
}

static void describe_units(FigureData *figure, const SelectedPoint *selected) {
    Buffer widths = {0};
    for (UnitKind unit = 0; unit < KIND_COUNT; unit++) {
        const char *width = property_of(figure->arena, selected, "units", unit),
                   *sharers = property_of(figure->arena, selected, "shares", unit);
        if (*width)
            buffer_format(&widths, "%s%s %s", widths.length ? ", " : "", unit_names[unit], width);
        if (*sharers)
            sentence_add(&figure->note, "The %s bar includes µops of kinds that share its hardware: %s",
                         unit_names[unit], sharers);
    }
    sentence_add(&figure->note, "Measured capacity per cycle: %s", buffer_finish(&widths, figure->arena));
}

void probed_show_if_known(FigureData *figure) {
    Arena *arena = figure->arena;
    Panel *panels = NULL;
    figure->progress->limitation = NULL; // that was for the figure before this one
    size_t count = 0;
    for (size_t i = 0, shown = uops_shown_count(figure); i < shown; i++) {
        const SelectedPoint *selected = &figure->points[i];
        const char *title = figure_label(figure, selected, NO_KEY, NO_KEY);
        Datum *uops = NEW(arena, Datum, KIND_COUNT), *percentages = NEW(arena, Datum, KIND_COUNT);
        if (!port_map_is_predated_by(selected->point) || !read_units(figure, selected, uops, percentages))
            continue;
        *PUSH(arena, panels, count) = panel_of(arena, title, uops_unit(figure), uops);
        *PUSH(arena, panels, count) = panel_of(arena, title, "% of capacity", percentages);
        if (selected->point->bound)
            sentence_add(&figure->note, "%s is bound by %s", title, selected->point->bound);
    }
    if (count) {
        if (!figure->builder->limitations || builder_is_new(figure->builder, CAPTION))
            describe_units(figure, figure->points);
        else
            sentence_add(&figure->note, "The first figure of this kind says what each bar includes");
        Block *block = builder_add(figure->builder, BLOCK_HISTOGRAMS, CAPTION);
        block->histograms = (Histograms){panels, count};
        figure_finish(figure, block);
    } else if (port_map_is_predated_by(figure->points->point)) {
        uops_show_absence(figure, CAPTION);
    } else {
        buffer_free(&figure->note);
    }
}
