// Writes and reads a CSV file of keys and values.
#include "store/properties_file.h"

void properties_file_write_rows(const void *context, CsvWriter *writer) {
    const Properties *properties = context;
    for (size_t i = 0; i < properties->count; i++) {
        csv_write_text(writer, properties->list[i].key);
        csv_write_text(writer, properties->list[i].value);
    }
}

void properties_file_read_row(void *context, CsvRow *row) {
    const PropertiesReader *reader = context;
    const char *key = arena_text(reader->arena, csv_row_text(row));
    properties_set(reader->arena, reader->properties, key, arena_text(reader->arena, csv_row_text(row)));
}

bool properties_file_read(Arena *arena, const char *path, Properties *properties, FileChecksum *checksum,
                          Error *error) {
    return csv_read_file(path, csv_header(arena, PROPERTY_COLUMNS), properties_file_read_row,
                         &(PropertiesReader){arena, properties}, checksum, error);
}
