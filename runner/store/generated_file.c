// Writes and reads generated.csv.
#include "store/generated_file.h"

#include "store/columns.h"

#include <math.h>

enum { DIGITS = 7, MAX_COPIES = 1 << 16 };

static void write_rows(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    for (size_t i = 0; i < measurement->point_count; i++) {
        const GeneratedLoop *loop = measurement->points[i].generated;
        if (!loop)
            continue;
        csv_write_integer(writer, i);
        csv_write_text(writer, loop->instruction);
        csv_write_text(writer, generated_metric_names[loop->is_latency]);
        csv_write_text(writer, loop->from);
        csv_write_text(writer, loop->to);
        csv_write_text(writer, loop->setup);
        csv_write_text(writer, loop->code);
        csv_write_integer(writer, loop->copies);
        csv_write_text(writer, loop->reference);
        csv_write_number(writer, loop->reference ? loop->share : NAN, DIGITS);
        csv_write_verbatim(writer, boolean_names[loop->is_bound]);
        csv_write_text(writer, loop->note);
    }
}

bool generated_file_write(Folder *folder, const char *stem, const Measurement *measurement, Error *error) {
    return !measurement_count_generated(measurement) ||
           folder_write_csv(folder, stored_file_name(folder->arena, stem, FILE_GENERATED),
                            columns_of(folder->arena, FILE_GENERATED, measurement), write_rows, measurement,
                            error);
}

typedef struct {
    Arena *arena;
    Measurement *measurement;
} GeneratedReader;

static const char *optional_text(Arena *arena, CsvRow *row) {
    return csv_row_skip_blank(row) ? NULL : arena_text(arena, csv_row_text(row));
}

static void read_row(void *context, CsvRow *row) {
    const GeneratedReader *reader = context;
    Arena *arena = reader->arena;
    GeneratedLoop *loop = NEW(arena, GeneratedLoop, 1);
    reader->measurement->points[csv_row_integer(row, reader->measurement->point_count - 1)].generated = loop;
    loop->instruction = arena_text(arena, csv_row_text(row));
    loop->is_latency = csv_row_choice(row, generated_metric_names, COUNT_OF(generated_metric_names));
    loop->from = optional_text(arena, row);
    loop->to = optional_text(arena, row);
    loop->setup = optional_text(arena, row);
    loop->code = optional_text(arena, row);
    loop->copies = (unsigned)csv_row_integer(row, MAX_COPIES);
    loop->reference = optional_text(arena, row);
    loop->share = csv_row_number(row);
    if (loop->reference && !(loop->share > 0))
        csv_row_reject(row, "is not a positive number");
    loop->is_bound = csv_row_choice(row, boolean_names, COUNT_OF(boolean_names));
    loop->note = optional_text(arena, row);
}

bool generated_file_read(Folder *folder, const char *stem, Measurement *measurement, Error *error) {
    const char *name = stored_file_name(folder->arena, stem, FILE_GENERATED);
    return !folder_entry(folder, name) ||
           folder_read_csv(folder, name, columns_of(folder->arena, FILE_GENERATED, measurement), read_row,
                           &(GeneratedReader){folder->arena, measurement}, error);
}
