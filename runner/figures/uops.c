// Series of µop counts, for the figures of ports and of the front end.
#include "figures/uops.h"

#include "base/text.h"
#include "records/metric.h"

#include <math.h>

enum { MAX_PANELS = 8 };

UopSeries uops_start_counted(const SelectedPoint *selected, const char *title) {
    return (UopSeries){
        .title = title, .cpu = uops_cpu(selected), .label = COUNTED_LABEL, .style = STYLE_MEASURED};
}

void uops_add_bar(Arena *arena, UopSeries *series, const char *metric, Datum datum) {
    *PUSH(arena, series->bars, series->count) = (UopBar){metric, datum};
}

void uops_add_series(UopSeriesList *all, UopSeries series) {
    if (series.count)
        *PUSH(all->figure->arena, all->list, all->count) = series;
}

const char *uops_cpu(const SelectedPoint *selected) {
    return properties_get(&selected->run_cell->results->run.folder.info, "uarch");
}

Datum uops_datum(const Estimate *estimate) {
    return figure_datum(&(Outcome){
        .status = estimate->status, .value = estimate->value, .low = estimate->low, .high = estimate->high});
}

void uops_accumulate(Datum *sum, Datum datum) {
    sum->value += datum.value;
    sum->low += datum.low;
    sum->high += datum.high;
    if (datum.mark > sum->mark)
        sum->mark = datum.mark;
}

Datum uops_rounded(Datum datum) {
    double step = pow(10, floor(log10(datum.high - datum.value) + 1e-3));
    datum.value = step > 0 ? round(datum.value / step) * step : datum.value;
    return datum;
}

void uops_explain_model(FigureData *figure, const char *note) {
    sentence_add(&figure->note,
                 "Modelled bars are a model, not a measurement, and count a µop once for each cycle that it "
                 "holds a port: %s",
                 note);
}

void uops_add_published(UopSeriesList *all, bool (*wanted)(const char *metric)) {
    const FigureData *figure = all->figure;
    const Published *end = figure->cell->published + figure->cell->published_count;
    for (const Published *at = figure->cell->published; at < end;) {
        UopSeries series = {.title = at->kernel,
                            .cpu = figure->cell->published_cpu,
                            .label = "published",
                            .style = STYLE_PUBLISHED};
        // The values of one row share one copy of the kernel's name; another row may name the same kernel.
        for (; at < end && at->kernel == series.title; at++)
            if (wanted(at->metric))
                uops_add_bar(figure->arena, &series, at->metric, figure_plain_datum(at->value));
        uops_add_series(all, series);
    }
}

Datum uops_value(Arena *arena, const UopSeries *series, const char *metric) {
    Datum sum = {.mark = MARK_OK};
    size_t ports = 0;
    for (const UopBar *bar = series->bars; bar < series->bars + series->count; bar++) {
        if (text_equal(bar->metric, metric))
            return bar->datum;
        if (!metric_includes_port(arena, metric, bar->metric))
            continue;
        uops_accumulate(&sum, bar->datum);
        ports += metric_port_count(bar->metric);
    }
    return ports == metric_port_count(metric) ? sum : figure_plain_datum(NAN);
}

size_t uops_shown_count(FigureData *figure) {
    if (figure->count > MAX_PANELS)
        sentence_add(&figure->note, "These are the first %d of %zu points; `where` selects among them",
                     MAX_PANELS, figure->count);
    return figure->count < MAX_PANELS ? figure->count : MAX_PANELS;
}

const char *uops_unit(const FigureData *figure) {
    return arena_format(figure->arena, "µops per %s", figure_divisor(figure));
}

void uops_show_absence(FigureData *figure, const char *caption) {
    if (figure_omit(figure, caption))
        return;
    Block *block = builder_add(figure->builder, BLOCK_CALLOUT, caption);
    block->label = "Not drawn";
    block->tone = TONE_MUTED;
    figure_finish(figure, block);
}
