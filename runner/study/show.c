// Plots: lines, bars, heat maps and distributions.
#include "study/show.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_log(const Scene *scene, char axis) {
    return scene->cell->log && strchr(scene->cell->log, axis);
}

static const char *caption_or(const Scene *scene, const char *metric_label) {
    return scene->caption ? scene->caption
                          : arena_format(scene->arena, "%s: %s", scene->measurement->name, metric_label);
}

static Series *series_of(const Scene *scene, const Groups *groups, Datum **data, size_t length) {
    Series *series = NEW(scene->arena, Series, groups->count);
    *data = NEW(scene->arena, Datum, groups->count * length);
    for (size_t i = 0; i < groups->count * length; i++)
        (*data)[i] = (Datum){(double)(i % length), NAN, NAN, NAN, MARK_OK};
    for (size_t i = 0; i < groups->count; i++)
        series[i] = (Series){groups->names[i], *data + i * length, length, LOOK_MEASURED};
    return series;
}

// A series for each row, with a datum for each column.
static bool read_matrix(Scene *scene, const Groups *rows, const Groups *columns, Series **series,
                        Datum **data, Error *error) {
    *series = series_of(scene, rows, data, columns->count);
    for (size_t i = 0; i < scene->count; i++) {
        Outcome outcome;
        if (!scene_read(scene, &scene->subjects[i], NULL, &outcome, error))
            return false;
        Datum *datum = &(*data)[rows->of[i] * columns->count + columns->of[i]];
        *datum = scene_datum(&outcome);
        datum->x = (double)columns->of[i];
    }
    return true;
}

static int by_key(const void *a, const void *b, void *key) {
    const Subject *x = a, *y = b;
    double first = scene_value(x, *(size_t *)key).number, second = scene_value(y, *(size_t *)key).number;
    if (first != second)
        return first < second ? -1 : 1;
    return x->sighting != y->sighting ? (x->sighting < y->sighting ? -1 : 1)
                                      : (x->index > y->index) - (x->index < y->index);
}

static bool show_lines(Scene *scene, Error *error) {
    size_t key = scene_key(scene, scene->cell->x);
    bool numeric = true;
    for (size_t i = 0; i < scene->count; i++)
        numeric &= scene_value(&scene->subjects[i], key).type == VALUE_NUMBER;
    if (numeric)
        qsort_r(scene->subjects, scene->count, sizeof(Subject), by_key, &key);
    Groups rows = scene_group_by_label(scene, key, NO_KEY), columns = scene_group_by_key(scene, key);
    Series *series;
    Datum *data;
    if (!read_matrix(scene, &rows, &columns, &series, &data, error))
        return false;
    for (size_t i = 0; numeric && i < rows.count * columns.count; i++)
        data[i].x = strtod(columns.names[i % columns.count], NULL);
    if (rows.count == 1)
        series->label = NULL;
    bool offsets = text_equal(scene->cell->x, "offset");
    Dimension x = {offsets ? "offset (bytes)" : scene->cell->x, numeric ? NULL : columns.names,
                   numeric ? 0 : columns.count, numeric && is_log(scene, 'x'), offsets};
    Dimension y = {.label = scene_metric_label(scene, NULL), .log = is_log(scene, 'y')};
    Block *block = pages_add(scene->pages, BLOCK_LINES, caption_or(scene, y.label));
    block->lines = (Lines){x, y, series, rows.count};
    scene_finish(scene, block);
    if (offsets && columns.count > 1 && !scene->cell->metric_computed &&
        (!scene->cell->metric_count || text_equal(scene->cell->metrics[0], "cycles")))
        show_cliffs(scene, key, &rows);
    return true;
}

static bool show_bars(Scene *scene, Error *error) {
    size_t key = scene->cell->x ? scene_key(scene, scene->cell->x) : KEY_KERNEL;
    for (size_t other = scene->key_count;
         !scene->cell->x && !scene->varies[KEY_KERNEL] && other-- > KEY_FIRST_AXIS;)
        key = scene->varies[other] ? other : key;
    Groups rows = scene_group_by_label(scene, key, NO_KEY), columns = scene_group_by_key(scene, key);
    Series *series;
    Datum *data;
    if (!read_matrix(scene, &rows, &columns, &series, &data, error))
        return false;
    if (rows.count == 1)
        series->label = NULL;
    Dimension values = {.label = scene_metric_label(scene, NULL), .log = is_log(scene, 'y')};
    Block *block = pages_add(scene->pages, BLOCK_BARS, caption_or(scene, values.label));
    block->bars = (Bars){
        {key == KEY_KERNEL ? NULL : scene_key_name(scene, key), columns.names, columns.count, false, false},
        values,
        series,
        rows.count,
        false};
    scene_finish(scene, block);
    return true;
}

// One map for each combination of the other keys.
static bool show_heatmap(Scene *scene, Error *error) {
    size_t x = scene_key(scene, scene->cell->x), y = scene_key(scene, scene->cell->y);
    Groups maps = scene_group_by_label(scene, x, y);
    for (size_t map = 0; map < maps.count; map++) {
        Scene part = *scene;
        part.subjects = NULL;
        part.count = 0;
        for (size_t i = 0; i < scene->count; i++)
            if (maps.of[i] == map)
                *PUSH(scene->arena, part.subjects, part.count) = scene->subjects[i];
        Groups rows = scene_group_by_key(&part, y), columns = scene_group_by_key(&part, x);
        Series *series;
        Datum *data;
        if (!read_matrix(&part, &rows, &columns, &series, &data, error)) {
            buffer_free(&part.detail);
            return false;
        }
        Dimension colour = {.label = scene_metric_label(&part, NULL), .log = scene->cell->log != NULL};
        const char *caption = caption_or(scene, colour.label);
        Block *block = pages_add(
            scene->pages, BLOCK_HEATMAP,
            maps.count > 1 ? arena_format(scene->arena, "%s (%s)", caption, maps.names[map]) : caption);
        block->heatmap = (Heatmap){{scene->cell->x, columns.names, columns.count, false, false},
                                   {scene->cell->y, rows.names, rows.count, false, false},
                                   colour,
                                   data};
        scene_finish(&part, block);
    }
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
    Block *block = pages_add(scene->pages, BLOCK_DISTRIBUTION, caption_or(scene, values.label));
    block->distribution = (Distribution){values, series, strips.count};
    scene_finish(scene, block);
    return true;
}

void show_cell(Pages *pages, const Sighting *sightings, size_t count) {
    static bool (*const makers[CELL_KIND_COUNT])(Scene *, Error *) = {
        [CELL_MEASURE] = show_table, [CELL_TABLE] = show_table,       [CELL_LINES] = show_lines,
        [CELL_BARS] = show_bars,     [CELL_HEATMAP] = show_heatmap,   [CELL_DISTRIBUTION] = show_distribution,
        [CELL_PORTS] = show_ports,   [CELL_FRONTEND] = show_frontend, [CELL_LISTING] = show_listing};
    Scene scene;
    Error error;
    if (!scene_open(&scene, pages, sightings, count, &error) ||
        !makers[sightings->cell->kind](&scene, &error)) {
        Block *block = pages_add(pages, BLOCK_CALLOUT, review_record_error(sightings->review, &error));
        block->label = "Script error";
        block->tone = TONE_BAD;
    }
    buffer_free(&scene.detail);
}
