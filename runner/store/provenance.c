// Writes and reads provenance.csv.
#include "store/provenance.h"

#include "base/text.h"
#include "store/columns.h"
#include "store/file_names.h"

#define PROVENANCE_COLUMNS "experiment,measurement,key,value"
#define EARLIER_RUN_KEY "earlier_run"
#define LEFT_OUT_KEY "left_out"

typedef struct {
    Folder *folder;
    ProvenanceList *all;
} ProvenanceReader;

static uint64_t hash_names(const char *notebook, const char *measurement) {
    return hash_text(hash_text(HASH_START, notebook), measurement);
}

Provenance *provenance_add(Arena *arena, ProvenanceList *all, const char *notebook, const char *measurement) {
    void **slot = map_slot(arena, &all->by_name, hash_names(notebook, measurement));
    if (!*slot) {
        Provenance added = {arena_text(arena, notebook), .measurement = arena_text(arena, measurement)};
        *slot = *PUSH(arena, all->list, all->count) = arena_copy(arena, &added, sizeof added);
    }
    return *slot;
}

const Provenance *provenance_find(const ProvenanceList *all, const char *notebook, const char *measurement) {
    return map_get(&all->by_name, hash_names(notebook, measurement));
}

size_t provenance_count_earlier_runs(const ProvenanceList *all) {
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        count = all->list[i]->earlier_run > count ? all->list[i]->earlier_run : count;
    return count;
}

static CsvWriter *start_row(CsvWriter *writer, const Provenance *record, const char *key) {
    csv_write_text(writer, record->notebook);
    csv_write_text(writer, record->measurement);
    csv_write_text(writer, key);
    return writer;
}

static void write_rows(const void *context, CsvWriter *writer) {
    const ProvenanceList *all = context;
    for (size_t i = 0; i < all->count; i++) {
        const Provenance *record = all->list[i];
        const Property *conditions = record->conditions.list;
        if (record->earlier_run)
            csv_write_integer(start_row(writer, record, EARLIER_RUN_KEY), record->earlier_run);
        if (record->left_out)
            csv_write_text(start_row(writer, record, LEFT_OUT_KEY), boolean_names[true]);
        for (size_t j = 0; j < record->conditions.count; j++)
            csv_write_text(start_row(writer, record, conditions[j].key), conditions[j].value);
    }
}

bool provenance_write(Folder *folder, const ProvenanceList *all, Error *error) {
    return folder_write_csv(folder, PROVENANCE_FILE, csv_header(folder->arena, PROVENANCE_COLUMNS),
                            write_rows, all, error);
}

// Each earlier run has files of its own, so the manifest's length bounds their number.
static void read_row(void *context, CsvRow *row) {
    const ProvenanceReader *reader = context;
    Arena *arena = reader->folder->arena;
    const char *notebook = csv_row_text(row);
    Provenance *record = provenance_add(arena, reader->all, notebook, csv_row_text(row));
    const char *key = csv_row_text(row);
    if (text_equal(key, EARLIER_RUN_KEY))
        record->earlier_run = csv_row_integer(row, reader->folder->entry_count);
    else if (text_equal(key, LEFT_OUT_KEY))
        record->left_out = csv_row_choice(row, boolean_names, COUNT_OF(boolean_names));
    else
        *PUSH(arena, record->conditions.list, record->conditions.count) =
            (Property){arena_text(arena, key), arena_text(arena, csv_row_text(row))};
}

bool provenance_read(Folder *folder, ProvenanceList *all, Error *error) {
    *all = (ProvenanceList){0};
    return (folder->format < FORMAT_WITH_EARLIER_RUNS && !folder_entry(folder, PROVENANCE_FILE)) ||
           folder_read_csv(folder, PROVENANCE_FILE, csv_header(folder->arena, PROVENANCE_COLUMNS), read_row,
                           &(ProvenanceReader){folder, all}, error);
}
