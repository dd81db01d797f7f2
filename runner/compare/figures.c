// The notebooks' tables and figures, with a series, a column or a panel for each run.
#include "compare/figures.h"

#include "base/text.h"
#include "study/show.h"

#include <math.h>

// Past the first, a figure becomes heat maps with a row for each run. The second is what a legend can tell
// apart.
enum { MOST_RUNS_PLOTTED = 8, MOST_SERIES = 8 };

// One figure, as each run has it.
typedef struct {
    const Book *home;
    const Cell *first;
    uint64_t hash;
    const Cell **cells; // one for each run; NULL where it has none
} Figure;

static const Measurement *results_of(const Book *book, const Cell *cell) {
    return book->results[cell->measurement];
}

// Cells that agree in this can share a plot. Their functions cannot be compared, only their labels.
static uint64_t hash_figure(const Book *book, const Cell *cell) {
    const Measurement *measurement = results_of(book, cell);
    uint64_t hash = hash_number(hash_number(HASH_START, cell->kind), cell->metric_computed);
    const char *const texts[] = {measurement->name, cell->x, cell->y, cell->unit, cell->model};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_text(hash, texts[i]);
    for (size_t i = 0; i < cell->metric_count; i++)
        hash = hash_text(hash, cell->metrics[i]);
    for (size_t i = 0; i < measurement->axis_count; i++)
        hash = hash_text(hash_number(hash, i), measurement->axes[i].name);
    return hash;
}

static bool is_compared(const Book *book, const Cell *cell) {
    return cell->kind == CELL_MEASURE ? !show_has_values(&book->notebook, cell->measurement)
                                      : cell->kind >= CELL_TABLE && cell->kind != CELL_LISTING;
}

// The second of two like figures in one run goes with the second in another.
static Figure *gather(const Comparison *comparison, const Topic *topic, size_t *count) {
    Arena *arena = comparison->arena;
    Figure *figures = NULL;
    for (size_t run = 0; run < comparison->count; run++) {
        const Book *book = topic->books[run];
        for (size_t i = 0; book && i < book->notebook.cell_count; i++) {
            const Cell *cell = &book->notebook.cells[i];
            if (!is_compared(book, cell))
                continue;
            uint64_t hash = hash_figure(book, cell);
            size_t at = 0;
            while (at < *count && (figures[at].cells[run] || figures[at].hash != hash))
                at++;
            if (at == *count)
                *PUSH(arena, figures, *count) =
                    (Figure){book, cell, hash, NEW(arena, const Cell *, comparison->count)};
            figures[at].cells[run] = cell;
        }
    }
    return figures;
}

static bool has_own_ports(const Point *point) {
    for (size_t i = 0; i < point->estimate_count; i++) {
        const Estimate *estimate = &point->estimates[i];
        if ((estimate->origin == ORIGIN_COUNTED || estimate->origin == ORIGIN_PROBED) &&
            isfinite(estimate->value))
            return true;
    }
    return false;
}

// Whether it has more to show than the models and the published figures of the same code.
static bool adds_ports(const Measurement *own, const Measurement *earlier) {
    for (size_t i = 0; i < own->point_count; i++)
        if (i >= earlier->point_count || has_own_ports(&own->points[i]) ||
            !text_equal(own->points[i].code_hash, earlier->points[i].code_hash))
            return true;
    return false;
}

static bool is_of_ports(const Figure *figure) {
    return figure->first->kind == CELL_PORTS || figure->first->kind == CELL_FRONTEND;
}

// Among many runs, one stands for each kind of CPU. A named model, like the front end's figure, is the same
// on all.
static bool repeats_ports(const Comparison *comparison, const Figure *figure, const Measurement *const *shown,
                          size_t run, const Measurement *own) {
    bool on_any_cpu = figure->first->model || figure->first->kind == CELL_FRONTEND;
    for (size_t earlier = 0; earlier < run; earlier++) {
        bool alike = comparison->members[earlier].kind == comparison->members[run].kind;
        if (shown[earlier] && ((alike && comparison->count > FEW_RUNS) ||
                               ((alike || on_any_cpu) && !adds_ports(own, shown[earlier]))))
            return true;
    }
    return false;
}

static Sighting *sight(Comparison *comparison, const Topic *topic, const Figure *figure, size_t *count) {
    Arena *arena = comparison->arena;
    const char *name = results_of(figure->home, figure->first)->name;
    const Measurement **shown = NEW(arena, const Measurement *, comparison->count);
    Sighting *sightings = NULL;
    for (size_t run = 0; run < comparison->count; run++) {
        const Member *member = &comparison->members[run];
        const Measurement *own = comparison_measurement(topic->books[run], name);
        if (!own || !comparison_has_results(own))
            continue;
        if (!figure->cells[run]) {
            remarks_add(&comparison->unmatched, arena_format(arena, "%s/%s", topic->first->name, name),
                        arena_format(arena, "has no figure like that of %s:%d", figure->first->file->path,
                                     figure->first->line),
                        run);
        } else if (!is_of_ports(figure) || !repeats_ports(comparison, figure, shown, run, own)) {
            shown[run] = own;
            *PUSH(arena, sightings, *count) =
                (Sighting){member->review, topic->books[run], figure->cells[run], member->label};
        }
    }
    return sightings;
}

// Ports are one CPU's own, so they get a figure for each run.
static size_t runs_per_figure(Pages *pages, const Figure *figure, const Sighting *sightings, size_t count) {
    if (is_of_ports(figure))
        return 1;
    size_t series = show_count_series(pages, sightings), most = MOST_SERIES / series;
    size_t figures = most ? (count + most - 1) / most : count;
    return (count + figures - 1) / figures;
}

static void show_figure(Comparison *comparison, Pages *pages, const Topic *topic, const Figure *figure) {
    size_t count = 0;
    const Sighting *sightings = sight(comparison, topic, figure, &count);
    if (!count)
        return;
    bool too_long = figure->first->kind == CELL_MEASURE &&
                    results_of(figure->home, figure->first)->point_count > MOST_SHOWN_UNASKED;
    if (too_long || (count > MOST_RUNS_PLOTTED && !is_of_ports(figure))) {
        show_cell_by_run(pages, sightings, count);
        return;
    }
    for (size_t first = 0, most = runs_per_figure(pages, figure, sightings, count); first < count;
         first += most)
        show_cell(pages, sightings + first, count - first < most ? count - first : most);
}

void figures_show(Comparison *comparison, Pages *pages) {
    for (size_t i = 0; i < comparison->topic_count; i++) {
        const Topic *topic = &comparison->topics[i];
        size_t count = 0, start = pages->count;
        const Figure *figures = gather(comparison, topic, &count);
        pages_add(pages, BLOCK_CHAPTER, topic->first->title);
        for (size_t j = 0; j < count; j++)
            show_figure(comparison, pages, topic, &figures[j]);
        if (pages->count == start + 1)
            pages->count = start;
    }
}
