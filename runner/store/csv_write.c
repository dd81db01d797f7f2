// Writes CSV.
#include "base/buffer.h"
#include "base/text.h"
#include "store/csv_checksum.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void csv_header_add_one(Arena *arena, CsvHeader *header, const char *name) {
    *PUSH(arena, header->names, header->count) = name;
}

void csv_header_add(Arena *arena, CsvHeader *header, const char *names) {
    char *rest = arena_text(arena, names);
    for (const char *name; (name = strsep(&rest, ","));)
        csv_header_add_one(arena, header, name);
}

CsvHeader csv_header(Arena *arena, const char *names) {
    CsvHeader header = {0};
    csv_header_add(arena, &header, names);
    return header;
}

static void end_cell(CsvWriter *writer, uint64_t cell_hash) {
    writer->row_sum += cell_hash;
    if (++writer->column < writer->header.count) {
        putc_unlocked(',', writer->stream);
        return;
    }
    fputs("\r\n", writer->stream);
    checksum_add_row(&writer->checksum, writer->row_sum);
    writer->column = writer->row_sum = 0;
}

// Tools' messages and cut-off notes can hold bytes that are not UTF-8; each becomes a question mark.
static void replace_invalid_utf8(Buffer *cell) {
    for (size_t at = 0; at < cell->length; at++) {
        if (!(cell->bytes[at] & 0x80))
            continue;
        at += text_utf8_length(cell->bytes + at, cell->length - at);
        if (at < cell->length)
            cell->bytes[at] = '?';
    }
}

void csv_write_text(CsvWriter *writer, const char *text) {
    if (!text || !*text) {
        end_cell(writer, 0);
        return;
    }
    Buffer cell = {0};
    bool guarded = strchr(FORMULA_STARTS, *text);
    buffer_format(&cell, "%s%s", guarded ? "'" : "", text);
    replace_invalid_utf8(&cell);
    if (strpbrk(cell.bytes, ",\"\r\n;\t") || *text == ' ' || text_ends(text, " "))
        csv_fwrite(writer->stream, cell.bytes, cell.length);
    else
        fputs(cell.bytes, writer->stream);
    end_cell(writer,
             checksum_cell(checksum_column(writer->header.names[writer->column]), cell.bytes + guarded));
    buffer_free(&cell);
}

void csv_write_verbatim(CsvWriter *writer, const char *number) {
    fputs(number, writer->stream);
    end_cell(writer, checksum_cell(checksum_column(writer->header.names[writer->column]), number));
}

void csv_write_integer(CsvWriter *writer, uint64_t value) {
    fprintf(writer->stream, "%" PRIu64, value);
    end_cell(writer, checksum_number(checksum_column(writer->header.names[writer->column]), (double)value));
}

void csv_write_number(CsvWriter *writer, double value, int digits) {
    char text[32] = "";
    if (isfinite(value))
        snprintf(text, sizeof text, "%.*g", digits, value == 0 ? 0 : value);
    csv_write_verbatim(writer, text);
}

CsvWriter csv_start(FILE *stream, CsvHeader header) {
    CsvWriter writer = {.stream = stream, .header = header};
    for (size_t i = 0; i < header.count; i++)
        csv_write_text(&writer, header.names[i]);
    writer.checksum = (FileChecksum){0}; // the header is not a row
    return writer;
}

Contents csv_render(Arena *arena, CsvHeader header, RowsWriter *write, const void *context) {
    Contents rendered = {0};
    FILE *stream = open_memstream(&rendered.bytes, &rendered.length);
    CsvWriter writer = csv_start(stream, header);
    write(context, &writer);
    fclose(stream);
    Contents kept = {arena_copy(arena, rendered.bytes, rendered.length), rendered.length};
    free(rendered.bytes);
    return kept;
}
