// Reads CSV, finding columns by name.
#include "base/buffer.h"
#include "base/text.h"
#include "store/csv_checksum.h"

#include <csv.h>
#include <errno.h>
#include <math.h>

// Twice the largest script, whose texts are the longest cells that a run can write.
enum { MAX_ROW_MIB = 32 };

typedef struct {
    Arena arena;
    RowVisitor *visit;
    void *context;
    CsvHeader found;         // the file's own header
    size_t *sources;         // for each wanted column, its place in the file
    uint64_t *column_hashes; // of the wanted columns
    Buffer fields;           // the row so far, each field ending in a NUL
    size_t field_count, row_number;
    size_t row_bytes;   // read since the last row ended, to the nearest chunk
    const char **split; // the start of each of those fields
    CsvRow row;
    FileChecksum checksum;
} CsvReader;

void csv_row_reject(CsvRow *row, const char *problem) {
    if (!row->failed)
        error_describe(row->error, false, "`%s` is \"%.60s\", which %s", row->header.names[row->next - 1],
                       row->cells[row->next - 1], problem);
    row->failed = true;
}

const char *csv_row_text(CsvRow *row) {
    return row->cells[row->next++];
}

bool csv_row_skip_blank(CsvRow *row) {
    bool blank = !*row->cells[row->next];
    row->next += blank;
    return blank;
}

uint64_t csv_row_integer(CsvRow *row, uint64_t max) {
    const char *text = csv_row_text(row);
    uint64_t digits;
    if (parse_digits(text, &digits) && digits <= max)
        return digits;
    int64_t value;
    bool whole = text_to_integer(text, &value);
    if (whole && value >= 0 && (uint64_t)value <= max)
        return (uint64_t)value;
    csv_row_reject(row, whole ? "is out of range" : "is not a whole number as cyclebook writes them");
    return 0;
}

double csv_row_number(CsvRow *row) {
    const char *text = csv_row_text(row);
    double value = NAN;
    if (*text && !text_to_number(text, &value))
        csv_row_reject(row, "is not a number");
    return value;
}

size_t csv_row_choice(CsvRow *row, const char *const *names, size_t count) {
    const char *text = csv_row_text(row);
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, names[i]) == 0)
            return i;
    csv_row_reject(row, "is not one of the words that this column takes");
    return 0;
}

static void add_field(void *field, size_t length, void *context) {
    CsvReader *reader = context;
    const char *text = field;
    size_t apostrophe = length > 1 && text[0] == '\'' && strchr(FORMULA_STARTS, text[1]);
    bool ascii = true;
    for (size_t i = 0; i < length; i++)
        ascii &= text[i] > 0 && !(text[i] & 0x80);
    if (!ascii && !reader->row.failed && (memchr(text, 0, length) || text_utf8_length(text, length) < length))
        reader->row.failed = !FAIL(reader->row.error, "it is not UTF-8; save it again as \"CSV UTF-8\"");
    buffer_add(&reader->fields, length ? text + apostrophe : "", length - apostrophe);
    buffer_add(&reader->fields, "", 1);
    reader->field_count++;
}

static bool take_header(CsvReader *reader) {
    const CsvHeader *wanted = &reader->row.header;
    const char *name = reader->fields.bytes;
    for (size_t i = 0; i < reader->field_count; i++, name += strlen(name) + 1)
        csv_header_add_one(&reader->arena, &reader->found, arena_text(&reader->arena, name));
    if (!reader->visit)
        reader->row.header = reader->found;
    reader->row.cells = NEW(&reader->arena, const char *, wanted->count);
    reader->split = NEW(&reader->arena, const char *, reader->found.count);
    reader->sources = NEW(&reader->arena, size_t, wanted->count);
    reader->column_hashes = NEW(&reader->arena, uint64_t, wanted->count);
    for (size_t i = 0; i < wanted->count; i++) {
        reader->column_hashes[i] = checksum_column(wanted->names[i]);
        size_t *source = &reader->sources[i];
        *source = reader->visit ? 0 : i;
        while (*source < reader->found.count && !text_equal(reader->found.names[*source], wanted->names[i]))
            ++*source;
        if (*source == reader->found.count)
            return FAIL(reader->row.error, "there is no column `%s`%s", wanted->names[i],
                        strpbrk(reader->found.names[0], ";\t")
                            ? "; the file must be separated by commas, not semicolons or tabs"
                            : "");
    }
    return true;
}

static bool take_row(CsvReader *reader) {
    if (reader->field_count != reader->found.count)
        return FAIL(reader->row.error, "it has %zu cells for %zu columns; the file is cut short or damaged",
                    reader->field_count, reader->found.count);
    const char *field = reader->fields.bytes;
    uint64_t sum = 0;
    for (size_t i = 0; i < reader->field_count; i++, field += strlen(field) + 1)
        reader->split[i] = field;
    for (size_t i = 0; i < reader->row.header.count; i++) {
        reader->row.cells[i] = reader->split[reader->sources[i]];
        sum += checksum_cell(reader->column_hashes[i], reader->row.cells[i]);
    }
    checksum_add_row(&reader->checksum, sum);
    reader->row.next = 0;
    if (reader->visit)
        reader->visit(reader->context, &reader->row);
    return !reader->row.failed;
}

static void end_row(int terminator, void *context) {
    CsvReader *reader = context;
    (void)terminator;
    bool blank = reader->fields.length == reader->field_count;
    if (!reader->row.failed && !blank)
        reader->row.failed = !(reader->sources ? take_row(reader) : take_header(reader));
    reader->row_number += !reader->row.failed;
    reader->fields.length = reader->field_count = reader->row_bytes = 0;
}

// Without this, libcsv would trim spaces from the ends of unquoted cells.
static int never_space(unsigned char byte) {
    (void)byte;
    return 0;
}

static bool parse(CsvReader *reader, FILE *stream) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_blk_size(&parser, 1 << 20); // the step by which the room for one cell grows
    csv_set_space_func(&parser, never_space);
    char chunk[65536];
    bool parsed = true;
    for (size_t length, turn = 0;
         parsed && !reader->row.failed && (length = fread(chunk, 1, sizeof chunk, stream)); turn++) {
        size_t skipped = !turn && length >= 3 && !memcmp(chunk, byte_order_mark, 3) ? 3 : 0;
        parsed = csv_parse(&parser, chunk + skipped, length - skipped, add_field, end_row, reader) ==
                 length - skipped;
        reader->row_bytes += length;
        if (reader->row_bytes > MAX_ROW_MIB << 20)
            reader->row.failed = !FAIL(
                reader->row.error, "it is longer than the limit of %d MiB; the file is damaged", MAX_ROW_MIB);
    }
    parsed = parsed && csv_fini(&parser, add_field, end_row, reader) == 0;
    csv_free(&parser);
    if (reader->row.failed)
        return false;
    if (ferror(stream))
        return FAIL(reader->row.error, "%s", strerror(errno));
    if (!parsed)
        return FAIL(reader->row.error,
                    "a quote is out of place; the file is cut short, damaged, or not separated by commas");
    return reader->sources || FAIL(reader->row.error, "the file is empty");
}

bool csv_read_file(const char *path, CsvHeader header, RowVisitor *visit, void *context,
                   FileChecksum *checksum, Error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    CsvReader reader = {
        .visit = visit, .context = context, .row_number = 1, .row = {.header = header, .error = error}};
    bool read = parse(&reader, stream) || WITHIN(error, "%s, row %zu: ", path, reader.row_number);
    *checksum = reader.checksum;
    fclose(stream);
    buffer_free(&reader.fields);
    arena_free(&reader.arena);
    return read;
}
