// Says which run took each measurement, and when.
#include "compose/dates.h"

#include "base/text.h"
#include "document/wording.h"

#include <string.h>

#define DATES_CHAPTER "When each measurement was taken"

enum { DAY_BYTES = 10 };

const char *dates_span(RunResults *results) {
    const StoredRun *run = &results->run;
    const char *last = properties_get(&run->folder.info, "date"),
               *first = run->earlier_count ? properties_get(&run->earlier->info, "date") : last;
    return strncmp(first, last, DAY_BYTES) == 0
               ? arena_format(&results->arena, "%.*s", DAY_BYTES, last)
               : arena_format(&results->arena, "%.*s to %.*s", DAY_BYTES, first, DAY_BYTES, last);
}

// How many measurements that run took. `names` is NULL, or receives their names.
static size_t list_measurements(const RunResults *results, size_t earlier_run, Buffer *names) {
    size_t count = 0;
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
            const Measurement *measurement = notebook->measurements[i];
            if (measurement->points->earlier_run != earlier_run || point_is_left_out(measurement->points))
                continue;
            count++;
            if (!names)
                continue;
            buffer_separate(names, ", ");
            if (results->notebook_count > 1)
                buffer_format(names, "%s/", notebook->name);
            buffer_text(names, measurement->name);
        }
    }
    return count;
}

void dates_add_sentence(Buffer *text, RunResults *results) {
    Arena *arena = &results->arena;
    size_t runs = results->run.earlier_count, reused = 0;
    for (size_t number = 1; number <= runs; number++)
        reused += list_measurements(results, number, NULL);
    if (runs)
        sentence_add(text, "This run took %s and reused %zu from %s; see the chapter “" DATES_CHAPTER "”",
                     wording_count(arena, list_measurements(results, 0, NULL), "measurement"), reused,
                     wording_count(arena, runs, "earlier run"));
}

static void add_run(TableBuilder *table, const RunResults *results, size_t earlier_run) {
    const StoredRun *run = &results->run;
    const Properties *info = stored_run_info(run, earlier_run);
    Arena *arena = table->arena;
    Buffer names = {0};
    if (!list_measurements(results, earlier_run, &names))
        buffer_text(&names, "only the controls");
    table_add_cell(table, earlier_run ? arena_format(arena, "earlier run %zu", earlier_run) : "this run");
    table_add_cell(table, properties_get(info, "date"));
    table_add_cell(
        table, arena_format(arena, "%.2g%%", 100 * stored_run_quality(run, earlier_run)->calibration_error));
    table_add_cell(table, buffer_finish(&names, arena))->below = properties_get(info, "command");
}

void dates_add_chapter(DocumentBuilder *builder, RunResults *results) {
    size_t runs = results->run.earlier_count;
    if (!runs)
        return;
    Buffer text = {0};
    sentence_add(&text, "A measurement was reused only if its code, data, options, tools and machine were "
                        "unchanged. Its samples are judged by the calibration, the controls and the map of "
                        "ports of the run that took them");
    if (results->drift.cycles > 0)
        sentence_add(&text,
                     "Where a claim or a computed metric uses timings of different runs, its interval also "
                     "allows for a drift of %.2g%% in cycles and %.2g%% in time. Each is the largest "
                     "difference between the runs' controls, or %g%% if that is more",
                     100 * results->drift.cycles, 100 * results->drift.ns, 100 * MIN_DRIFT);
    builder_add(builder, BLOCK_CHAPTER, DATES_CHAPTER);
    builder_add(builder, BLOCK_PARAGRAPH, buffer_finish(&text, builder->arena));
    TableBuilder table = table_start(builder->arena, "run|began (UTC)|>calibration's error|*measurements");
    for (size_t age = 1; age <= runs + 1; age++)
        add_run(&table, results, age % (runs + 1));
    builder_add_table(builder, &table, NULL);
}
