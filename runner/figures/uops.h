// Series of µop counts, whether counted, modelled or published, for the figures of ports and of the front
// end.
#pragma once

#include "figures/omissions.h"

#define COUNTED_LABEL "counted"
#define PROBED_LABEL "probed by timing"
#define MODELLED_LABEL "modelled (llvm-mca)"

typedef struct {
    const char *metric;
    Datum datum;
} UopBar;

// The counts of one point that have one origin.
typedef struct {
    const char *title; // names the point
    const char *cpu;   // only series of one CPU share a panel, because its port 5 is not another's
    const char *label; // names the origin
    SeriesStyle style;
    bool per_trip; // the counts are for one pass through the hot loop, and not for one iteration
    UopBar *bars;
    size_t count;
} UopSeries;

typedef struct {
    FigureData *figure;
    UopSeries *list;
    size_t count;
} UopSeriesList;

// A series for a point's counted µops, with no bars yet.
UopSeries uops_start_counted(const SelectedPoint *selected, const char *title);
void uops_add_bar(Arena *arena, UopSeries *series, const char *metric, Datum datum);
// Adds the series unless it has no bars.
void uops_add_series(UopSeriesList *all, UopSeries series);
// Adds a series for each row of the cell's `published`, with those of its metrics that are wanted.
void uops_add_published(UopSeriesList *all, bool (*wanted)(const char *metric));
// The micro-architecture on which the point was measured.
const char *uops_cpu(const SelectedPoint *selected);
Datum uops_datum(const Estimate *estimate);
// Adds the values and the ends of the intervals, and keeps the worse mark.
void uops_accumulate(Datum *sum, Datum datum);
// Drops the digits that the interval does not support, since a bar is labelled with its value.
Datum uops_rounded(Datum datum);
// Says in the figure's note which model the bars are from.
void uops_explain_model(FigureData *figure, const char *note);

// The series' bar for a metric. For merged ports, such as port_2_3, it adds up the single ports if need be.
// If one of those is absent the sum is missing, because an absent count is not 0.
Datum uops_value(Arena *arena, const UopSeries *series, const char *metric);

// How many of the figure's points there is room for. If that is not all of them, the note says so.
size_t uops_shown_count(FigureData *figure);
const char *uops_unit(const FigureData *figure);
// Adds a box in place of a figure that has nothing to draw. The figure's note must say why.
void uops_show_absence(FigureData *figure, const char *caption);
