// Adds the table of single instructions, and their loops.
#include "compose/instructions.h"

#include "base/text.h"
#include "compose/source_text.h"
#include "document/instruction_table.h"
#include "document/wording.h"
#include "store/file_names.h"

#include <inttypes.h>

enum { MAX_LOOPS = 400, MAX_LINES = 100 };

// With a caption the table would float, and come after the first of its loops.
static void add_table(DocumentBuilder *builder, const RunCell *run_cell) {
    InstructionTable table = instruction_table_of(run_cell->results, run_cell->notebook);
    Buffer note = {0};
    buffer_text(&note, table.legend);
    sentence_add(&note, "The values are in " INSTRUCTIONS_FILE);
    for (size_t i = 0; i < table.notes.count; i++)
        buffer_format(&note, "\n[%zu] %s.", i + 1, table.notes.list[i]);
    builder_add_table(builder, &table.table, NULL)->note = buffer_finish(&note, builder->arena);
}

// Only a whole loop starts with a label.
static void add_loop(DocumentBuilder *builder, const Point *point) {
    Arena *arena = builder->arena;
    const GeneratedLoop *loop = point->generated;
    Kernel kernel = {.form = text_starts(loop->code, "1:") ? FORM_LOOP : FORM_BODY,
                     .parts = {[PART_SETUP] = loop->setup, [PART_LOOP] = loop->code}};
    bool cut;
    Block *block = builder_add(builder, BLOCK_SOURCE, source_text(arena, &kernel, MAX_LINES, &cut));
    block->label = loop->instruction;
    block->note = arena_format(
        arena, "%s; unroll = %" PRIu64 ", per = %u.",
        loop->from && loop->to ? arena_format(arena, "Latency, %s → %s", loop->from, loop->to) : "Throughput",
        point->unroll, loop->copies);
    block->language = source_text_language(&kernel);
    block->column_width = true;
}

static void add_loops(DocumentBuilder *builder, const NotebookResults *notebook) {
    size_t count = 0;
    for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
        const Measurement *measurement = notebook->measurements[i];
        for (const Point *point = measurement->points; point < measurement->points + measurement->point_count;
             point++) {
            if (!point->generated || !point->generated->code || point->status == STATUS_SKIPPED)
                continue;
            if (!count)
                builder_add(
                    builder, BLOCK_PARAGRAPH,
                    "These are the loops that were written for the table. Every register starts at zero "
                    "unless the setup gives it a value, and a body is repeated `unroll` times in a trip.");
            if (count++ < MAX_LOOPS)
                add_loop(builder, point);
        }
    }
    if (count > MAX_LOOPS)
        builder_add(builder, BLOCK_NOTE,
                    arena_format(builder->arena, "There is no room here for %s; the files %s have them all.",
                                 wording_count(builder->arena, count - MAX_LOOPS, "more loop"),
                                 stored_short_name(builder->arena, "*", FILE_GENERATED)));
}

void instructions_add(DocumentBuilder *builder, const RunCell *run_cell) {
    const NotebookResults *notebook = run_cell->notebook;
    if (!measurement_count_generated(run_cell_measurement(run_cell)))
        return;
    for (size_t i = run_cell->cell->measurement + 1; i < notebook->evaluated.measurement_count; i++)
        if (measurement_count_generated(notebook->measurements[i]))
            return;
    add_table(builder, run_cell);
    add_loops(builder, notebook);
}
