// Lays out an instruction's latencies one below the other, with its throughput and ports beside the first.
#include "document/instruction_table.h"

#include "base/hash.h"
#include "document/wording.h"
#include "results/instruction_rows.h"

#include <math.h>

typedef struct {
    Arena *arena;
    InstructionTable result;
    Map numbers; // of the notes, by their text
    unsigned origins;
    bool has_bounds, has_ports, has_noisy;
} TableWriter;

// Adds the note's number to the marks of a cell.
static void mark(TableWriter *writer, Buffer *marks, const char *note) {
    Words *notes = &writer->result.notes;
    void **number = map_slot(writer->arena, &writer->numbers, hash_text(HASH_START, note));
    if (!*number) {
        words_add(writer->arena, notes, note);
        *number = arena_format(writer->arena, "%zu", notes->count);
    }
    buffer_separate(marks, ",");
    buffer_text(marks, *number);
}

static const char *with_marks(Arena *arena, const char *text, Buffer *marks) {
    return marks->length ? arena_format(arena, "%s [%s]", text, buffer_finish(marks, arena)) : text;
}

static void add_value(TableWriter *writer, const InstructionRow *row) {
    Arena *arena = writer->arena;
    TableCell *cell = table_add_cell(&writer->result.table, NULL);
    if (!row)
        return;
    Buffer marks = {0};
    if (row->status_note && row->status != STATUS_NOISY)
        mark(writer, &marks, row->status_note);
    for (size_t i = 0; i < row->notes.count; i++)
        mark(writer, &marks, row->notes.list[i]);
    const char *text = wording_estimate(arena, row->status, row->value, row->low, row->high);
    cell->text = with_marks(arena, row->is_bound ? arena_format(arena, "≤ %s", text) : text, &marks);
    cell->tone = row->status == STATUS_OK       ? TONE_PLAIN
                 : row->status == STATUS_FAILED ? TONE_BAD
                 : isfinite(row->value)         ? TONE_WARNING
                                                : TONE_MUTED;
    writer->origins |= (unsigned)(isfinite(row->value) != 0) << row->origin;
    writer->has_bounds |= row->is_bound;
    writer->has_noisy |= row->status == STATUS_NOISY;
}

static void add_ports(TableWriter *writer, const InstructionRow *row) {
    TableCell *cell = table_add_cell(&writer->result.table, NULL);
    if (!row || (!row->ports && !row->port_gaps))
        return;
    Buffer marks = {0};
    if (row->port_gaps)
        mark(writer, &marks,
             arena_format(writer->arena, "%s ports have no figure: %s", row->ports ? "some" : "the",
                          row->port_gaps));
    cell->text = with_marks(writer->arena, row->ports ? row->ports : "unavailable", &marks);
    cell->tone = row->ports ? TONE_PLAIN : TONE_MUTED;
    writer->has_ports |= row->ports != NULL;
}

// Takes the next row of that metric from the group, or gives NULL.
static const InstructionRow *next_row(const InstructionGroup *group, size_t *position, bool latency) {
    while (*position < group->count)
        if (group->rows[(*position)++].point->generated->is_latency == latency)
            return &group->rows[*position - 1];
    return NULL;
}

static void add_group(TableWriter *writer, const InstructionGroup *group) {
    TableBuilder *table = &writer->result.table;
    size_t latencies = 0, throughputs = 0;
    for (bool first = true;; first = false) {
        const InstructionRow *latency = next_row(group, &latencies, true),
                             *throughput = next_row(group, &throughputs, false);
        if (!latency && !throughput)
            return;
        const GeneratedLoop *loop = latency ? latency->point->generated : NULL;
        table_add_cell(table, first ? group->rows->instruction : NULL);
        table_add_cell(table, loop && loop->from && loop->to
                                  ? arena_format(writer->arena, "%s → %s", loop->from, loop->to)
                                  : NULL);
        add_value(writer, latency);
        add_value(writer, throughput);
        add_ports(writer, throughput);
    }
}

InstructionTable instruction_table_of(RunResults *results, const NotebookResults *notebook) {
    Arena *arena = &results->arena;
    TableWriter writer = {arena, .result.table =
                                     table_start(arena, "instruction|from → to|latency|throughput|ports")};
    size_t count;
    const InstructionGroup *groups = instruction_rows_of(results, notebook, &count);
    for (size_t i = 0; i < count; i++)
        add_group(&writer, &groups[i]);
    Buffer legend = {0};
    if (writer.origins)
        sentence_add(&legend, "Latency and throughput are in cycles per instruction (%s)",
                     wording_origins(arena, writer.origins));
    if (writer.has_ports)
        sentence_add(&legend, "Ports are in µops per instruction (probed)");
    if (writer.has_bounds)
        sentence_add(&legend, "≤ marks an upper bound");
    if (writer.has_noisy)
        sentence_add(&legend,
                     "A noisy figure cannot be trusted, and the CSV says why; a longer --patience may help");
    writer.result.legend = buffer_finish(&legend, arena);
    return writer.result;
}
