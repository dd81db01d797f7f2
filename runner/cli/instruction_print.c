// Prints instruction tables in columns, with their notes below.
#include "cli/instruction_print.h"

#include "cli/terminal.h"
#include "document/instruction_table.h"

enum { GAP = 2 };

static size_t characters(const char *text) {
    size_t count = 0;
    for (; text && *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

// Row 0 has the headings.
static const char *text_at(const TableBuilder *table, size_t row, size_t column) {
    return row ? table->cells[(row - 1) * table->column_count + column].text : table->columns[column].heading;
}

// A column with no text is left out.
static void print_table(Arena *arena, const TableBuilder *table) {
    size_t rows = table->cell_count / table->column_count, *widths = NEW(arena, size_t, table->column_count);
    for (size_t column = 0; column < table->column_count; column++)
        for (size_t row = rows + 1; row-- && (row || widths[column]);)
            if (characters(text_at(table, row, column)) > widths[column])
                widths[column] = characters(text_at(table, row, column));
    for (size_t row = 0; row <= rows; row++) {
        Buffer line = {0};
        size_t spaces = 0;
        for (size_t column = 0; column < table->column_count; column++) {
            const char *text = text_at(table, row, column);
            if (widths[column] && characters(text)) {
                buffer_format(&line, "%*s%s", (int)spaces, "", text);
                spaces = 0;
            }
            spaces += widths[column] ? widths[column] + GAP - characters(text) : 0;
        }
        terminal_print("%s", buffer_finish(&line, arena));
    }
}

void instruction_print_tables(RunResults *results) {
    for (size_t i = 0; i < results->notebook_count; i++) {
        InstructionTable table = instruction_table_of(results, &results->notebooks[i]);
        if (!table.table.cell_count)
            continue;
        print_table(&results->arena, &table.table);
        terminal_print("%s%s", *table.legend ? "\n" : "", table.legend);
        for (size_t note = 0; note < table.notes.count; note++)
            terminal_print("[%zu] %s", note + 1, table.notes.list[note]);
    }
}
