// Plots: lines, bars and distributions, and the choice of a cell's figure.
#include "study/show.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static bool show_lines(Scene *scene, Error *error) {
    size_t key = scene_key(scene, scene->cell->x);
    bool numeric = scene_sort(scene, key);
    Groups rows = scene_group_by_label(scene, key, NO_KEY), columns = scene_group_by_key(scene, key);
    Series *series;
    Datum *data;
    if (!scene_read_matrix(scene, NULL, &rows, &columns, &series, &data, error))
        return false;
    for (size_t i = 0; numeric && i < rows.count * columns.count; i++)
        data[i].x = strtod(columns.names[i % columns.count], NULL);
    if (rows.count == 1)
        series->label = NULL;
    bool offsets = text_equal(scene->cell->x, "offset");
    Dimension x = {offsets ? "offset (bytes)" : scene->cell->x, numeric ? NULL : columns.names,
                   numeric ? 0 : columns.count, numeric && scene_is_log(scene, 'x'), offsets};
    Dimension y = {.label = scene_metric_label(scene, NULL), .log = scene_is_log(scene, 'y')};
    Block *block = pages_add(scene->pages, BLOCK_LINES, scene_caption(scene, y.label));
    block->lines = (Lines){x, y, series, rows.count};
    scene_finish(scene, block);
    if (offsets && columns.count > 1 && !scene->cell->metric_computed &&
        (!scene->cell->metric_count || text_equal(scene->cell->metrics[0], "cycles")))
        show_cliffs(scene, key, &rows);
    return true;
}

// What a plot has along its first axis.
static size_t category_key(const Scene *scene) {
    size_t key = scene->cell->x ? scene_key(scene, scene->cell->x) : KEY_KERNEL;
    for (size_t other = scene->key_count;
         !scene->cell->x && !scene->varies[KEY_KERNEL] && other-- > KEY_FIRST_AXIS;)
        key = scene->varies[other] ? other : key;
    return key;
}

static bool show_bars(Scene *scene, Error *error) {
    size_t key = category_key(scene);
    Groups rows = scene_group_by_label(scene, key, NO_KEY), columns = scene_group_by_key(scene, key);
    Series *series;
    Datum *data;
    if (!scene_read_matrix(scene, NULL, &rows, &columns, &series, &data, error))
        return false;
    if (rows.count == 1)
        series->label = NULL;
    Dimension values = {.label = scene_metric_label(scene, NULL), .log = scene_is_log(scene, 'y')};
    Block *block = pages_add(scene->pages, BLOCK_BARS, scene_caption(scene, values.label));
    block->bars = (Bars){
        {key == KEY_KERNEL ? NULL : scene_key_name(scene, key), columns.names, columns.count, false, false},
        values,
        series,
        rows.count,
        false};
    scene_finish(scene, block);
    return true;
}

// A dot for each repetition; for a computed metric, for each point. With `x`, a strip holds a whole axis.
static bool show_distribution(Scene *scene, Error *error) {
    const Cell *cell = scene->cell;
    Groups strips = scene_group_by_label(scene, scene_key(scene, cell->x), NO_KEY);
    Series *series = NEW(scene->arena, Series, strips.count);
    Datum **dots = NEW(scene->arena, Datum *, strips.count);
    for (size_t i = 0; i < scene->count; i++) {
        const Subject *subject = &scene->subjects[i];
        Outcome outcome;
        if (!scene_read(scene, subject, NULL, &outcome, error))
            return false;
        const Estimate *estimate =
            cell->metric_computed
                ? NULL
                : point_estimate(subject->point, cell->metric_count ? cell->metrics[0] : "cycles",
                                 ORIGIN_COUNT);
        size_t strip = strips.of[i];
        for (size_t j = 0; j < (estimate ? estimate->count : 1); j++) {
            Datum dot = {0, estimate ? estimate->repetitions[j] : outcome.value, NAN, NAN,
                         scene_datum(&outcome).mark};
            *PUSH(scene->arena, dots[strip], series[strip].count) = dot;
        }
        series[strip].label = strips.names[strip];
        series[strip].data = dots[strip];
    }
    sentence_add(&scene->detail, "Each dot is one %s%s%s", cell->metric_computed ? "point" : "repetition",
                 cell->x ? ", at any " : "", cell->x ? cell->x : "");
    Dimension values = {.label = scene_metric_label(scene, NULL), .log = cell->log != NULL};
    Block *block = pages_add(scene->pages, BLOCK_DISTRIBUTION, scene_caption(scene, values.label));
    block->distribution = (Distribution){values, series, strips.count};
    scene_finish(scene, block);
    return true;
}

static void show_with(bool (*maker)(Scene *, Error *), Pages *pages, const Sighting *sightings,
                      size_t count) {
    Scene scene;
    Error error;
    if (!scene_open(&scene, pages, sightings, count, &error) || !maker(&scene, &error))
        pages_add_alert(pages, "Script error", review_record_error(sightings->review, &error));
    buffer_free(&scene.detail);
}

void show_cell(Pages *pages, const Sighting *sightings, size_t count) {
    static bool (*const makers[CELL_KIND_COUNT])(Scene *, Error *) = {
        [CELL_MEASURE] = show_table, [CELL_TABLE] = show_table,       [CELL_LINES] = show_lines,
        [CELL_BARS] = show_bars,     [CELL_HEATMAP] = show_heatmap,   [CELL_DISTRIBUTION] = show_distribution,
        [CELL_PORTS] = show_ports,   [CELL_FRONTEND] = show_frontend, [CELL_LISTING] = show_listing};
    show_with(makers[sightings->cell->kind], pages, sightings, count);
}

void show_cell_by_run(Pages *pages, const Sighting *sightings, size_t count) {
    show_with(show_run_maps, pages, sightings, count);
}

size_t show_count_series(Pages *pages, const Sighting *sighting) {
    Scene scene;
    Error error; // drawing the figure will report it
    bool plot = sighting->cell->kind == CELL_LINES || sighting->cell->kind == CELL_BARS;
    return plot && scene_open(&scene, pages, sighting, 1, &error)
               ? scene_group_by_label(&scene, category_key(&scene), NO_KEY).count
               : 1;
}

bool show_has_values(const Notebook *notebook, size_t measurement) {
    for (const Cell *cell = notebook->cells; cell < notebook->cells + notebook->cell_count; cell++)
        if (cell->kind >= CELL_TABLE && cell->kind <= CELL_DISTRIBUTION && cell->measurement == measurement)
            return true;
    return false;
}
