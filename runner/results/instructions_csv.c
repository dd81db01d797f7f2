// Renders instructions.csv.
#include "results/instructions_csv.h"

#include "base/buffer.h"
#include "results/instruction_rows.h"
#include "store/file_names.h"

#include <math.h>

enum { DIGITS = 7 };

typedef struct {
    const char *notebook, *note;
    const InstructionRow *row;
} CsvLine;

typedef struct {
    CsvLine *list;
    size_t count;
} CsvLines;

static void write_lines(const void *context, CsvWriter *writer) {
    const CsvLines *lines = context;
    for (const CsvLine *line = lines->list; line < lines->list + lines->count; line++) {
        const InstructionRow *row = line->row;
        const GeneratedLoop *loop = row->point->generated;
        csv_write_text(writer, row->instruction);
        csv_write_text(writer, generated_metric_names[loop->is_latency]);
        csv_write_text(writer, loop->from);
        csv_write_text(writer, loop->to);
        csv_write_number(writer, row->value, DIGITS);
        csv_write_number(writer, row->low, DIGITS);
        csv_write_number(writer, row->high, DIGITS);
        csv_write_verbatim(writer, !isfinite(row->value) ? "" : row->is_bound ? "true" : "false");
        csv_write_text(writer, origin_names[row->origin]);
        csv_write_text(writer, status_names[row->status]);
        csv_write_text(writer, line->note);
        csv_write_text(writer, row->ports);
        csv_write_text(writer, row->port_gaps);
        csv_write_text(writer, line->notebook);
        csv_write_text(writer, row->measurement->name);
        csv_write_integer(writer, (uint64_t)(row->point - row->measurement->points));
    }
}

static const char *all_notes(Arena *arena, const InstructionRow *row) {
    Buffer text = {0};
    buffer_text(&text, row->status_note ? row->status_note : "");
    for (size_t i = 0; i < row->notes.count; i++) {
        buffer_separate(&text, "; ");
        buffer_text(&text, row->notes.list[i]);
    }
    return buffer_finish(&text, arena);
}

Contents instructions_csv(RunResults *results) {
    Arena *arena = &results->arena;
    CsvLines lines = {0};
    for (const NotebookResults *notebook = results->notebooks;
         notebook < results->notebooks + results->notebook_count; notebook++) {
        size_t count;
        const InstructionGroup *groups = instruction_rows_of(results, notebook, &count);
        for (size_t i = 0; i < count; i++)
            for (const InstructionRow *row = groups[i].rows; row < groups[i].rows + groups[i].count; row++)
                *PUSH(arena, lines.list, lines.count) = (CsvLine){notebook->name, all_notes(arena, row), row};
    }
    if (!lines.count)
        return (Contents){0};
    CsvHeader header =
        csv_header(arena, "instruction,metric,from,to,value,low,high,upper_bound,origin,status,note,"
                          "probed_ports,ports_note,experiment,measurement,point");
    return csv_render(arena, header, write_lines, &lines);
}

bool instructions_csv_store(RunResults *results, Error *error) {
    Contents contents = instructions_csv(results);
    return !contents.bytes || file_write(folder_path(&results->run.folder, INSTRUCTIONS_FILE), contents.bytes,
                                         contents.length, error);
}
