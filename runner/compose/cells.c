// Turns a notebook's cells into a chapter of the report.
#include "compose/cells.h"

#include "base/text.h"
#include "compose/instructions.h"
#include "compose/verdicts.h"
#include "document/advice.h"
#include "document/wording.h"
#include "figures/show.h"
#include "store/file_names.h"

enum { MAX_FAILURES = 12 }; // rows in the table of points that failed

const char *cells_prose(DocumentBuilder *builder, RunResults *results, NotebookResults *notebook,
                        const Cell *cell, const char **note) {
    const char *text = cell->text;
    Outcome outcome = {0};
    Error error;
    *note = NULL;
    if (cell->text_computed && !notebook_text(&notebook->evaluated, cell, &text, &outcome, &error)) {
        builder_add_alert(builder, "Script error", results_record_error(results, &error));
        return NULL;
    }
    if (status_is_limitation(outcome.status))
        limitations_add(
            builder->limitations, outcome.reason,
            arena_format(builder->arena, "the paragraph at %s.lua:%d", notebook->name, cell->line));
    else if (outcome.status == STATUS_FAILED)
        *note = arena_format(builder->arena, "A paragraph is left out, because %s.", outcome.note);
    else if (cell->kind == CELL_ABSTRACT && outcome.status <= STATUS_UNSTABLE && !outcome.has_other_notes)
        *note = NULL; // an unstable point's mean is sound, and its chapter marks it
    else if (outcome.note && *outcome.note)
        *note = arena_format(builder->arena, "In the paragraph above: %s.", outcome.note);
    return outcome.status < STATUS_SKIPPED && text && *text ? text : NULL;
}

static void add_text(DocumentBuilder *builder, RunResults *results, NotebookResults *notebook,
                     const Cell *cell) {
    const char *note, *text = cells_prose(builder, results, notebook, cell, &note);
    if (text)
        builder_add(builder, BLOCK_PARAGRAPH, text);
    if (note)
        builder_add(builder, BLOCK_NOTE, note);
}

// Lists the points that failed. Neighbours with the same kernel and reason are listed once.
static void add_failures(DocumentBuilder *builder, const Measurement *measurement) {
    TableBuilder table = table_start(builder->arena, "point|status|reason");
    size_t count = 0;
    for (const Point *point = measurement->points; point < measurement->points + measurement->point_count;
         point++) {
        bool repeated = point > measurement->points && text_equal(point->note, point[-1].note) &&
                        text_equal(point->kernel, point[-1].kernel);
        count += point->status == STATUS_FAILED;
        if (point->status != STATUS_FAILED || repeated ||
            table.cell_count == MAX_FAILURES * table.column_count)
            continue;
        table_add_cell(&table, point->label);
        table_add_cell(&table, status_names[point->status])->tone = TONE_BAD;
        table_add_cell(&table, point->note);
    }
    if (count)
        builder_add_table(builder, &table,
                          arena_format(builder->arena, "%s of %s with no result",
                                       wording_count(builder->arena, count, "point"), measurement->name))
            ->note = count * table.column_count > table.cell_count
                         ? arena_format(builder->arena, "%s has them all.",
                                        stored_short_name(builder->arena, measurement->name, FILE_POINTS))
                         : NULL;
}

static void note_skipped(DocumentBuilder *builder, const Measurement *measurement) {
    const char *omission = arena_format(builder->arena, "points of %s", measurement->name);
    for (size_t i = 0; i < measurement->point_count; i++)
        if (status_is_limitation(measurement->points[i].status))
            limitations_add(builder->limitations, measurement->points[i].note, omission);
}

static void add_advice(DocumentBuilder *builder, const Measurement *measurement) {
    size_t count;
    const Advice *advice = advice_list(builder->arena, measurement, &count);
    for (size_t i = 0; i < count; i++) {
        if (advice[i].is_caution)
            builder_add_alert(builder, "Caution", advice[i].text);
        else
            builder_add(builder, BLOCK_NOTE, arena_format(builder->arena, "%s.", advice[i].text));
    }
}

// A measurement whose values no figure shows gets a table by default.
static void add_measurement(DocumentBuilder *builder, const RunCell *run_cell) {
    const Measurement *measurement = run_cell_measurement(run_cell);
    add_failures(builder, measurement);
    note_skipped(builder, measurement);
    add_advice(builder, measurement);
    instructions_add(builder, run_cell);
    if (!show_needs_default_table(&run_cell->notebook->evaluated, run_cell->cell))
        return;
    if (measurement->point_count <= MAX_DEFAULT_TABLE_POINTS)
        show_cell(builder, run_cell, 1);
    else
        builder_add(builder, BLOCK_NOTE,
                    arena_format(builder->arena, "The %zu points of %s are in %s.", measurement->point_count,
                                 measurement->name,
                                 stored_short_name(builder->arena, measurement->name, FILE_SUMMARY)));
}

// Every claim has a result.
static const ClaimResult *result_of(const RunResults *results, const Cell *claim) {
    const ClaimResult *result = results->claims;
    while (result->cell != claim)
        result++;
    return result;
}

void cells_add_chapter(DocumentBuilder *builder, RunResults *results, NotebookResults *notebook,
                       const char *heading) {
    builder_add(builder, BLOCK_CHAPTER, heading);
    for (const Cell *cell = notebook->evaluated.cells;
         cell < notebook->evaluated.cells + notebook->evaluated.cell_count; cell++) {
        RunCell run_cell = {results, notebook, cell, ""};
        switch (cell->kind) {
        case CELL_TITLE:
            if (cell->text != notebook->title) // a second title heads a section
                builder_add(builder, BLOCK_SECTION, cell->text);
            break;
        case CELL_AUTHOR:
        case CELL_ABSTRACT:
            break; // they are on the first page
        case CELL_SECTION:
            builder_add(builder, BLOCK_SECTION, cell->text);
            break;
        case CELL_TEXT:
            add_text(builder, results, notebook, cell);
            break;
        case CELL_MEASURE:
            add_measurement(builder, &run_cell);
            break;
        case CELL_CLAIM:
            verdicts_add_in_place(builder, results, result_of(results, cell));
            break;
        case CELL_FIGURE:
            show_cell(builder, &run_cell, 1);
            break;
        }
    }
}
