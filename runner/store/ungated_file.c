// Writes and reads ungated.csv.
#include "store/ungated_file.h"

#include "store/columns.h"

enum { DIGITS = 4 };

static void write_rows(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    for (size_t i = 0; i < measurement->point_count; i++) {
        const GateWaiver *waiver = measurement->points[i].waiver;
        if (!waiver)
            continue;
        csv_write_integer(writer, i);
        csv_write_integer(writer, waiver->visits);
        csv_write_number(writer, waiver->effect, DIGITS);
        csv_write_number(writer, waiver->scatter, DIGITS);
    }
}

bool ungated_file_write(Folder *folder, const char *stem, const Measurement *measurement, Error *error) {
    return !measurement_count_ungated(measurement) ||
           folder_write_csv(folder, stored_file_name(folder->arena, stem, FILE_UNGATED),
                            columns_of(folder->arena, FILE_UNGATED, measurement), write_rows, measurement,
                            error);
}

typedef struct {
    Arena *arena;
    Measurement *measurement;
} UngatedReader;

static double read_share(CsvRow *row) {
    double share = csv_row_number(row);
    if (!(share >= 0))
        csv_row_reject(row, "is not a number from 0 up");
    return share;
}

static void read_row(void *context, CsvRow *row) {
    const UngatedReader *reader = context;
    GateWaiver *waiver = NEW(reader->arena, GateWaiver, 1);
    reader->measurement->points[csv_row_integer(row, reader->measurement->point_count - 1)].waiver = waiver;
    waiver->visits = csv_row_integer(row, UINT32_MAX);
    waiver->effect = read_share(row);
    waiver->scatter = read_share(row);
}

bool ungated_file_read(Folder *folder, const char *stem, Measurement *measurement, Error *error) {
    const char *name = stored_file_name(folder->arena, stem, FILE_UNGATED);
    return !folder_entry(folder, name) ||
           folder_read_csv(folder, name, columns_of(folder->arena, FILE_UNGATED, measurement), read_row,
                           &(UngatedReader){folder->arena, measurement}, error);
}
