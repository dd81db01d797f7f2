// A CSV file of keys and values, such as run.csv and the cache of a core's profile.
#pragma once

#include "records/properties.h"
#include "store/csv.h"

#define PROPERTY_COLUMNS "key,value"

typedef struct {
    Arena *arena;
    Properties *properties;
} PropertiesReader;

// A RowVisitor whose context is a PropertiesReader.
void properties_file_read_row(void *context, CsvRow *row);
// A RowsWriter whose context is the Properties.
void properties_file_write_rows(const void *context, CsvWriter *writer);
// Adds the file's rows to `properties`.
bool properties_file_read(Arena *arena, const char *path, Properties *properties, FileChecksum *checksum,
                          Error *error);
