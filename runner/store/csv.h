// CSV files as the run folder has them: RFC 4180, in UTF-8, with a header. Text that a spreadsheet would run
// as a formula is written with an apostrophe before it, which reading removes.
#pragma once

#include "base/file.h"

#include <stdint.h>
#include <stdio.h>

// The hash depends on the cells' values and their columns' names. It does not depend on the order of rows or
// columns, on quoting, or on how numbers are spelled, so a file that a spreadsheet has saved again still
// matches.
typedef struct {
    uint64_t rows, hash;
} FileChecksum;

typedef struct {
    const char **names;
    size_t count;
} CsvHeader;

// In these two, `names` are separated by commas.
CsvHeader csv_header(Arena *arena, const char *names);
void csv_header_add(Arena *arena, CsvHeader *header, const char *names);
// Adds one name, which may contain commas.
void csv_header_add_one(Arena *arena, CsvHeader *header, const char *name);

// ---- Writing

// Cells are written from left to right. A row ends by itself when its last cell is written.
typedef struct {
    FILE *stream;
    CsvHeader header;
    size_t column;
    uint64_t row_sum; // of the hashes of the row's cells so far
    FileChecksum checksum;
} CsvWriter;

// Writes the header.
CsvWriter csv_start(FILE *stream, CsvHeader header);
void csv_write_text(CsvWriter *writer, const char *text); // NULL is an empty cell
void csv_write_integer(CsvWriter *writer, uint64_t value);
void csv_write_number(CsvWriter *writer, double value,
                      int digits); // an empty cell unless the value is finite
// Writes a number or a boolean that is already text, with no quotes and no apostrophe.
void csv_write_verbatim(CsvWriter *writer, const char *number);

// Writes all the rows of one file.
typedef void RowsWriter(const void *context, CsvWriter *writer);
// The whole file, in memory.
Contents csv_render(Arena *arena, CsvHeader header, RowsWriter *write, const void *context);

// ---- Reading

// Each csv_row_ function takes the next cell. The cells come in the order of the header that the caller asked
// for, whatever their order in the file. A bad cell sets the error, and reading stops at the end of that row,
// so a visitor need not check each call.
typedef struct {
    CsvHeader header;
    const char **cells;
    size_t next;
    bool failed;
    Error *error;
} CsvRow;

const char *csv_row_text(CsvRow *row);
uint64_t csv_row_integer(CsvRow *row, uint64_t max);
double csv_row_number(CsvRow *row); // NAN for an empty cell
// The index of the name that the cell holds, in any case.
size_t csv_row_choice(CsvRow *row, const char *const *names, size_t count);
// Takes the next cell only if it is empty, and says whether it was.
bool csv_row_skip_blank(CsvRow *row);
// Fails the row, blaming the cell that was taken last. `problem` completes "the cell is X, which ...".
void csv_row_reject(CsvRow *row, const char *problem);

typedef void RowVisitor(void *context, CsvRow *row);
// Calls `visit` for each row. The file must have the header's columns, and may have others. With no
// `visit`, the file is only checked, and the checksum covers all the columns that it has.
bool csv_read_file(const char *path, CsvHeader header, RowVisitor *visit, void *context,
                   FileChecksum *checksum, Error *error);
