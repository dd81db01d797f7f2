// Draws panels of vertical bars, side by side. At a column's width they stand one under another.
#include "histograms.h"

#include <math.h>
#include <string.h>

#include "axes.h"
#include "datum.h"
#include "legend.h"

enum { MAX_COLUMNS = 3 };

static const double FRAME_HEIGHT = 72, STACKED_FRAME_HEIGHT = 60, PANEL_GAP = 10, HEADROOM = 10;
static const double MAX_BAR_WIDTH = 22, AXIS_ALLOWANCE = 34, DOT_SIZE = 5.4, MARK_HEIGHT = 6;

// The patch that all series with this label and style have, in every panel.
typedef struct {
    const char *label;
    SeriesStyle style;
    Patch patch;
    bool has_values;
} SeriesPatch;

typedef struct {
    Flow *flow;
    const Histograms *histograms;
    SeriesPatch *patches;
    size_t patch_count;
    size_t ranks[STYLE_PUBLISHED + 1]; // how many of the patches have each style
    Extent *extents;                   // for each panel, the extent of its own data
    AxisScale *scales;                 // for each panel, the scale that it shares with others
    Range *ranges;                     // for each panel
    Legend legend;
    DataCounts counts;
    size_t columns;
    double panel_width, axis_width, frame_height;
    bool shows_missing;
} PanelGrid;

static bool same_text(const char *first, const char *second) {
    return strcmp(first ? first : "", second ? second : "") == 0;
}

// A series that is new to the figure gets the next patch.
static SeriesPatch *patch_for(PanelGrid *grid, const Series *series) {
    for (size_t i = 0; i < grid->patch_count; i++)
        if (same_text(grid->patches[i].label, series->label) && grid->patches[i].style == series->style)
            return &grid->patches[i];
    Patch patch = series_patch(series->style, grid->patch_count, grid->ranks[series->style]);
    grid->ranks[series->style]++;
    grid->patches[grid->patch_count] = (SeriesPatch){series->label, series->style, patch, false};
    return &grid->patches[grid->patch_count++];
}

// A panel without a range of its own takes the first one among the panels that share its scale.
static Range shared_range(const Histograms *histograms, const Panel *panel) {
    Range range = range_of(&panel->bars.values, false);
    for (size_t i = 0; i < histograms->count && !range.fixed; i++)
        if (same_text(histograms->panels[i].bars.values.label, panel->bars.values.label))
            range = range_of(&histograms->panels[i].bars.values, false);
    return range;
}

// Gives the panel's series their patches, counts its data, and returns the data's extent.
static Extent scan_panel(PanelGrid *grid, const Bars *bars, Range range) {
    Extent extent = {0};
    for (size_t i = 0; i < bars->series_count; i++) {
        patch_for(grid, &bars->series[i])->has_values |=
            datum_any_finite(&bars->series[i], bars->categories.category_count);
        for (size_t category = 0; category < bars->categories.category_count; category++) {
            Datum datum = datum_at(&bars->series[i], category);
            if (!datum_add_to_counts(&grid->counts, &datum, false))
                continue;
            datum_add_to_extent(&extent, &datum, false);
            datum_count_off_scale(&grid->counts, &datum, range);
        }
    }
    return extent;
}

static AxisScale shared_scale(const PanelGrid *grid, const Panel *panel, Range range) {
    Extent extent = {0};
    for (size_t i = 0; i < grid->histograms->count; i++) {
        if (!same_text(grid->histograms->panels[i].bars.values.label, panel->bars.values.label))
            continue;
        extent.low = fminl(extent.low, grid->extents[i].low);
        extent.high = fmaxl(extent.high, grid->extents[i].high);
        extent.count += grid->extents[i].count;
    }
    TickRules rules = {.outward = true, .steps = grid->flow->narrow && !range.fixed ? 4 : 5};
    range_apply(range, &extent, &rules);
    return ticks_choose(extent, rules);
}

// Finds the most columns that leave each category room for its name and its bars. Then it evens out the rows:
// four panels go two and two, not three and one.
static size_t choose_columns(const PanelGrid *grid) {
    size_t count = grid->histograms->count, columns = grid->flow->narrow ? 1 : MAX_COLUMNS;
    double needed = 0;
    for (size_t i = 0; i < count; i++) {
        const Bars *bars = &grid->histograms->panels[i].bars;
        needed =
            fmax(needed, (double)bars->categories.category_count * fmax(8, 2.6 * (double)bars->series_count));
    }
    while (columns > 1 &&
           (grid->flow->width + PANEL_GAP) / (double)columns - PANEL_GAP - AXIS_ALLOWANCE < needed)
        columns--;
    size_t rows = (count + columns - 1) / columns;
    return rows ? (count + rows - 1) / rows : 1;
}

// The interval of a probed value is a limit, so its label stops at the interval's first digit.
static TextRun label_of(const Canvas *canvas, const Datum *datum, SeriesStyle style) {
    double reach = 10.01 * fmax(datum->high - datum->value, datum->value - datum->low);
    Datum wider = {.value = datum->value, .low = datum->value - reach, .high = datum->value + reach};
    return datum_label(canvas, style == STYLE_PROBED ? &wider : datum);
}

static bool labels_fit(const Canvas *canvas, const Bars *bars, double width) {
    for (size_t i = 0; i < bars->series_count; i++)
        for (size_t category = 0; category < bars->categories.category_count; category++) {
            Datum datum = datum_at(&bars->series[i], category);
            if (isfinite(datum.value) && label_of(canvas, &datum, bars->series[i].style).width > width)
                return false;
        }
    return true;
}

// Draws the bar, or a small square where a bar would mislead. Returns the y of its top.
static double draw_shape(Canvas *canvas, const PlotAxis *axis, Range range, double value, Patch patch,
                         Box lane) {
    double base = axes_position(axis, 0), end = axes_position(axis, value), top = fmin(base, end);
    if (!range_misleads_bars(range, false)) {
        if (value != 0)
            series_draw_patch(canvas, patch,
                              (Box){lane.x + 0.1 * lane.width, top, 0.8 * lane.width, fabs(end - base)});
        return top;
    }
    if (range_side(range, value))
        return end;
    double size = fmin(DOT_SIZE, 0.8 * lane.width);
    series_draw_patch(canvas, patch, (Box){lane.x + (lane.width - size) / 2, end - size / 2, size, size});
    return end - size / 2;
}

static void draw_bar(Canvas *canvas, const PlotAxis *axis, Range range, const Datum *datum, Patch patch,
                     Box lane, const TextRun *label) {
    double x = lane.x + lane.width / 2, top = draw_shape(canvas, axis, range, datum->value, patch, lane);
    int side = range_side(range, datum->value);
    if (datum_has_interval(datum)) {
        datum_draw_interval_in_range(canvas, axis, range, datum, x, fmin(2, 0.25 * lane.width));
        top = fmin(top, axes_position(axis, datum->high));
    }
    if (side) {
        range_mark_value(canvas, axis, side, x,
                         range_misleads_bars(range, false) ? patch.outline.colour : COLOUR_INK);
        top = fmin(top, axis->start - MARK_HEIGHT);
    }
    if (label) {
        canvas_fill_box(canvas, COLOUR_PAPER, (Box){x - label->width / 2, top - 7.8, label->width, 6.6});
        typeset_draw(canvas, *label, x, top - 4.5, ALIGN_CENTRE);
    }
    series_draw_marker(canvas, series_flag(datum->mark), x, top - (label ? 11 : 3.5),
                       fmin(1.9, 0.45 * lane.width));
}

static void draw_panel_bars(PanelGrid *grid, Canvas *canvas, size_t index, const PlotAxis *axis, Box frame) {
    const Bars *bars = &grid->histograms->panels[index].bars;
    double pitch = frame.width / (double)bars->categories.category_count, count = (double)bars->series_count;
    double width = fmin(MAX_BAR_WIDTH, 0.86 * pitch / count);
    bool labelled = labels_fit(canvas, bars, bars->series_count == 1 ? pitch - 1.5 : width - 1);
    for (size_t i = 0; i < bars->series_count; i++) {
        Patch patch = patch_for(grid, &bars->series[i])->patch;
        patch.outline.width = fmin(patch.outline.width, width / 5);
        for (size_t category = 0; category < bars->categories.category_count; category++) {
            Datum datum = datum_at(&bars->series[i], category);
            Box lane = {frame.x + ((double)category + 0.5) * pitch + ((double)i - count / 2) * width, 0,
                        width, 0};
            if (isfinite(datum.value)) {
                TextRun label = label_of(canvas, &datum, bars->series[i].style);
                draw_bar(canvas, axis, grid->ranges[index], &datum, patch, lane, labelled ? &label : NULL);
                continue;
            }
            series_draw_marker(canvas, series_missing_marker(), lane.x + width / 2,
                               axes_position(axis, 0) - 3.5, fmax(1.2, fmin(1.9, 0.36 * width)));
            grid->shows_missing = true;
        }
    }
}

static WrappedText panel_title(const PanelGrid *grid, size_t index) {
    const Canvas *canvas = &grid->flow->blank;
    TextRun run = typeset_shape(canvas, grid->histograms->panels[index].title,
                                (TextStyle){FACE_SANS_BOLD, 7.8, COLOUR_INK, MARKUP_PLAIN});
    return typeset_wrap(canvas, run, grid->panel_width - grid->axis_width, 3);
}

static WrappedText value_title(const PanelGrid *grid, size_t index) {
    return axes_title(&grid->flow->blank, grid->histograms->panels[index].bars.values.label,
                      grid->frame_height + 8);
}

// Panels that stand one under another have a shared title only under the last.
static const char *category_title(const PanelGrid *grid, size_t index) {
    const Panel *panel = &grid->histograms->panels[index];
    bool repeated = grid->columns == 1 && index + 1 < grid->histograms->count &&
                    same_text(panel[0].bars.categories.label, panel[1].bars.categories.label);
    return repeated ? NULL : panel->bars.categories.label;
}

// Returns the y of the panel's bottom.
static double draw_panel(PanelGrid *grid, Canvas *canvas, size_t index, double left, double top) {
    const Bars *bars = &grid->histograms->panels[index].bars;
    double bottom = top + grid->frame_height, flag_room = grid->counts.noisy || grid->counts.unstable ? 5 : 0;
    PlotAxis axis = {.scale = grid->scales[index], .start = bottom, .end = top + HEADROOM + flag_room};
    Box whole = {left + grid->axis_width, top, grid->panel_width - grid->axis_width, grid->frame_height},
        frame = whole;
    // With a fixed range the frame ends with the scale, and the room for labels is above it.
    if (grid->ranges[index].fixed)
        frame = (Box){whole.x, axis.end, whole.width, bottom - axis.end};
    CategoryLabels names = axes_fit_categories_below(
        canvas, &bars->categories, frame.width / fmax(1, (double)bars->categories.category_count));
    WrappedText title = panel_title(grid, index),
                name_title = axes_title(canvas, category_title(grid, index), frame.width);
    axes_draw_title_below(canvas, title, frame, top - axes_title_height(title) - 1);
    axes_draw_title_beside(canvas, value_title(grid, index), whole, left);
    axes_draw_left(canvas, &axis, frame);
    axes_draw_categories_below(canvas, &names, frame);
    axes_draw_title_below(canvas, name_title, frame, bottom + names.room);
    axes_draw_frame(canvas, frame, grid->extents[index].count);
    if (grid->extents[index].count)
        draw_panel_bars(grid, canvas, index, &axis, frame);
    return bottom + fmax(5, names.room) + axes_title_height(name_title);
}

static void add_row(PanelGrid *grid, size_t first) {
    size_t end =
        first + grid->columns < grid->histograms->count ? first + grid->columns : grid->histograms->count;
    double top = 5;
    for (size_t i = first; i < end; i++)
        top = fmax(top, axes_title_height(panel_title(grid, i)) + 1);
    flow_add_space(grid->flow, first ? 4 : 0);
    Strip *strip = flow_add(grid->flow, 0, true);
    for (size_t i = first; i < end; i++) {
        double left = (double)(i - first) * (grid->panel_width + PANEL_GAP);
        strip->height = fmax(strip->height, draw_panel(grid, &strip->canvas, i, left, top));
    }
}

static void measure_panels(PanelGrid *grid) {
    const Histograms *histograms = grid->histograms;
    Flow *flow = grid->flow;
    size_t series_count = 0;
    for (size_t i = 0; i < histograms->count; i++)
        series_count += histograms->panels[i].bars.series_count;
    grid->patches = ALLOCATE(flow->arena, SeriesPatch, series_count);
    grid->extents = ALLOCATE(flow->arena, Extent, histograms->count);
    grid->scales = ALLOCATE(flow->arena, AxisScale, histograms->count);
    grid->ranges = ALLOCATE(flow->arena, Range, histograms->count);
    grid->frame_height = flow->narrow && histograms->count > 1 ? STACKED_FRAME_HEIGHT : FRAME_HEIGHT;
    for (size_t i = 0; i < histograms->count; i++) {
        grid->ranges[i] = shared_range(histograms, &histograms->panels[i]);
        grid->extents[i] = scan_panel(grid, &histograms->panels[i].bars, grid->ranges[i]);
    }
    for (size_t i = 0; i < histograms->count; i++) {
        grid->scales[i] = shared_scale(grid, &histograms->panels[i], grid->ranges[i]);
        grid->axis_width = fmax(grid->axis_width, axes_title_height(value_title(grid, i)) +
                                                      axes_ticks_width(&flow->blank, &grid->scales[i]));
    }
    grid->columns = choose_columns(grid);
    grid->panel_width = (flow->width - 1 + PANEL_GAP) / (double)grid->columns - PANEL_GAP;
}

void histograms_render(Flow *flow, const Histograms *histograms) {
    static const Panel empty_panel = {0};
    static const Histograms empty = {&empty_panel, 1};
    PanelGrid grid = {.flow = flow,
                      .histograms = histograms->count ? histograms : &empty,
                      .legend = {.flow = flow, .alignment = ALIGN_CENTRE}};
    measure_panels(&grid);
    for (size_t first = 0; first < grid.histograms->count; first += grid.columns)
        add_row(&grid, first);
    for (const SeriesPatch *series = grid.patches; series < grid.patches + grid.patch_count; series++)
        if (series->has_values)
            legend_add(&grid.legend,
                       (LegendEntry){.label = series->label, .has_patch = true, .patch = series->patch});
    if (grid.shows_missing)
        legend_add(&grid.legend, (LegendEntry){.label = "no data", .marker = series_missing_marker()});
    legend_finish_figure(&grid.legend, &grid.counts);
}
