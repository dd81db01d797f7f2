// show.ports: one figure with panels for the sets of ports, and panels for the µops on each port, as counted,
// modelled and published.
#include "figures/kinds.h"

#include "base/text.h"
#include "figures/frontend.h"
#include "figures/probed.h"
#include "figures/set_panels.h"
#include "figures/uops.h"
#include "ports/model.h"
#include "records/metric.h"
#include "records/port_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_counted(UopSeriesList *all, const SelectedPoint *selected, const char *title) {
    FigureData *figure = all->figure;
    UopSeries series = uops_start_counted(selected, title);
    const char *reason = "the measurement's `counters` do not include \"ports\"";
    bool any = false;
    for (const Estimate *at = selected->point->estimates;
         at < selected->point->estimates + selected->point->estimate_count; at++) {
        if (at->origin != ORIGIN_COUNTED ||
            !(metric_is_port_or_pipe(at->name) || text_equal(at->name, METRIC_ALL_PORTS)))
            continue;
        if (isfinite(at->value))
            any = true;
        else
            reason = at->note;
        uops_add_bar(figure->arena, &series, at->name, uops_datum(at));
    }
    if (any)
        uops_add_series(all, series);
    else
        sentence_add(&figure->note, "Nothing was counted: %s",
                     figure_reason(figure, reason, "counted ports"));
}

static bool has_series(const UopSeriesList *all, const char *title, const char *cpu) {
    for (const UopSeries *series = all->list; series < all->list + all->count; series++)
        if (text_equal(series->title, title) && text_equal(series->cpu, cpu))
            return true;
    return false;
}

// A model that is drawn on the sets is drawn for each port only beside other values for those ports.
static void add_modelled(UopSeriesList *all, const UopSeriesList *published, const SelectedPoint *selected,
                         const char *title, bool is_on_sets) {
    FigureData *figure = all->figure;
    const char *model = figure->cell->model ? figure->cell->model : "";
    const char *reason =
        selected->point->listing.count ? "the run has no such model; measure again" : selected->point->note;
    UopSeries series = {.title = title,
                        .cpu = *model ? model : uops_cpu(selected),
                        .label = MODELLED_LABEL,
                        .style = STYLE_MODELLED};
    is_on_sets &= text_equal(series.cpu, uops_cpu(selected));
    if (is_on_sets && !has_series(all, title, series.cpu) && !has_series(published, title, series.cpu))
        return;
    for (const Modelled *at = selected->point->modelled;
         at < selected->point->modelled + selected->point->modelled_count; at++) {
        if (!text_equal(at->model, model) || text_equal(at->metric, "cycles") ||
            text_starts(at->metric, SET_PREFIX))
            continue;
        reason = at->note;
        series.per_trip = strstr(at->note, PER_TRIP_NOTE);
        if (isfinite(at->value))
            uops_add_bar(figure->arena, &series, at->metric, figure_plain_datum(at->value));
    }
    if (!series.count)
        sentence_add(&figure->note, "Nothing was modelled: %s",
                     figure_reason(figure, reason, "modelled ports"));
    else if (!is_on_sets)
        uops_explain_model(figure, reason);
    uops_add_series(all, series);
}

static bool share_a_panel(const UopSeries *a, const UopSeries *b) {
    return text_equal(a->title, b->title) && text_equal(a->cpu, b->cpu) && a->per_trip == b->per_trip;
}

// Puts port_2 before port_10.
static int in_natural_order(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

// The metrics that get a bar, which are the same in all panels of one CPU. A model's unit that no kernel here
// uses is left out, unless it is a numbered port. So is a single port that a merged metric includes.
static const char **categories_of(const UopSeriesList *all, const char *cpu, size_t *count) {
    Arena *arena = all->figure->arena;
    const char **metrics = NULL, **kept = NULL;
    size_t metric_count = 0;
    for (const UopSeries *series = all->list; series < all->list + all->count; series++) {
        if (!text_equal(series->cpu, cpu))
            continue;
        for (const UopBar *bar = series->bars; bar < series->bars + series->count; bar++) {
            if (series->style != STYLE_MODELLED || bar->datum.value > 0 ||
                metric_is_numbered_port(bar->metric))
                *PUSH(arena, metrics, metric_count) = bar->metric;
            else
                sentence_add(&all->figure->note, "Units that the model leaves idle are not drawn");
        }
    }
    if (metric_count)
        qsort(metrics, metric_count, sizeof *metrics, in_natural_order);
    *count = 0;
    for (size_t i = 0; i < metric_count; i++) {
        bool covered = i && text_equal(metrics[i], metrics[i - 1]);
        for (size_t j = 0; j < metric_count; j++)
            covered |=
                !text_equal(metrics[j], metrics[i]) && metric_includes_port(arena, metrics[j], metrics[i]);
        if (!covered)
            *PUSH(arena, kept, *count) = metrics[i];
    }
    return kept;
}

// The label under a bar: "2+3" for port_2_3, "ALU0" for port_Zn3ALU0, "load" for dispatched_load.
static const char *short_name(Arena *arena, const char *metric) {
    enum { PREFIX, MODEL_PREFIX, NAME, GROUP_COUNT };
    const char *groups[GROUP_COUNT];
    if (!text_match(arena, metric, "^(port_|dispatched_)(Zn[0-9]?|[NV][0-9]Unit)?(.+)", groups, GROUP_COUNT))
        return metric;
    char *name = arena_text(arena, groups[NAME]);
    for (char *at = name; *at; at++)
        if (*at == '_' && at[1] >= '0' && at[1] <= '9')
            *at = '+';
    return name;
}

// The panel of `first`, and of the later series that share it.
static Panel panel_of(const UopSeriesList *all, const UopSeries *first, const char *unit) {
    Arena *arena = all->figure->arena;
    size_t count, series_count = 0;
    const char **categories = categories_of(all, first->cpu, &count),
               **names = NEW(arena, const char *, count);
    Series *drawn = NULL;
    for (size_t i = 0; i < count; i++)
        names[i] = short_name(arena, categories[i]);
    for (const UopSeries *series = first; series < all->list + all->count; series++) {
        if (!share_a_panel(first, series))
            continue;
        Datum *data = NEW(arena, Datum, count);
        for (size_t i = 0; i < count; i++)
            data[i] = uops_value(arena, series, categories[i]);
        *PUSH(arena, drawn, series_count) = (Series){series->label, data, count, series->style};
    }
    const char *cpu = text_equal(first->cpu, "unknown") ? "an unknown CPU" : first->cpu;
    const Cell *cell = all->figure->cell;
    Dimension ports = {.label = "port", .categories = names, .category_count = count},
              uops = {.label = first->per_trip ? "µops per trip of the hot loop" : unit};
    return (Panel){.title = arena_format(arena, "%s on %s", first->title, cpu),
                   .bars = {.categories = figure_scale(&cell->x_scale, ports),
                            .values = figure_scale(&cell->y_scale, uops),
                            .series = drawn,
                            .series_count = series_count}};
}

bool show_ports(FigureData *figure, Error *error) {
    (void)error;
    UopSeriesList all = {.figure = figure}, published = all;
    SetPanels sets = set_panels_make(figure);
    uops_add_published(&published, metric_is_port_or_pipe);
    const char *caption = figure->caption ? figure->caption : "µops on each port";
    for (size_t i = 0, count = uops_shown_count(figure); i < count; i++) {
        const char *title = figure_label(figure, &figure->points[i], NO_KEY, NO_KEY);
        add_counted(&all, &figure->points[i], title);
        add_modelled(&all, &published, &figure->points[i], title, sets.is_modelled[i]);
    }
    for (size_t i = 0; i < published.count; i++)
        uops_add_series(&all, published.list[i]);
    Panel *panels = sets.panels;
    size_t count = sets.count;
    for (const UopSeries *series = all.list; series < all.list + all.count; series++) {
        const UopSeries *first = all.list;
        while (!share_a_panel(first, series))
            first++;
        if (first == series) {
            Panel panel = panel_of(&all, first, uops_unit(figure));
            *PUSH(figure->arena, panels, count) = panel;
        }
    }
    if (count) {
        Block *block = builder_add(figure->builder, BLOCK_HISTOGRAMS, caption);
        block->histograms = (Histograms){panels, count};
        figure_finish(figure, block);
        block->note = arena_format(figure->arena, "%s%s", sets.lines, block->note);
    } else {
        uops_show_absence(figure, caption);
    }
    probed_show_if_known(figure);
    frontend_show_if_known(figure);
    return true;
}
