// Reads a measurement's files.
#include "store/measurement_files.h"

#include "base/hash.h"
#include "base/text.h"
#include "store/columns.h"
#include "store/generated_file.h"
#include "store/ungated_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena, scratch;
    Measurement *measurement;
    Map values, listings, texts;
    Sample *samples; // of all points; until they are assigned, `order` holds the index of each one's point
    size_t sample_count, max_samples;
    Arena *sample_arena;
} MeasurementReader;

// Notes and instructions repeat a great deal, so equal cells share one string. An empty cell gives NULL.
static const char *shared_text(MeasurementReader *reader, CsvRow *row) {
    const char *text = csv_row_text(row);
    void **slot = map_slot(&reader->scratch, &reader->texts, hash_text(HASH_START, text));
    if (!*slot)
        *slot = arena_text(reader->arena, text);
    return *text ? *slot : NULL;
}

static const char *required_text(MeasurementReader *reader, CsvRow *row) {
    const char *text = shared_text(reader, row);
    if (!text)
        csv_row_reject(row, "cannot be empty");
    return text ? text : "";
}

// The cell as cyclebook would have written a value of that type, or NULL if it is none.
static const char *canonical(Arena *arena, ValueType type, const char *cell, double *number) {
    if (type == VALUE_BOOLEAN) {
        *number = strcasecmp(cell, "true") == 0;
        return *number != 0 || strcasecmp(cell, "false") == 0 ? boolean_names[*number != 0] : NULL;
    }
    if (type == VALUE_NUMBER)
        return text_to_number(cell, number) ? value_number_text(arena, *number) : NULL;
    return cell;
}

static void read_axis(void *context, CsvRow *row) {
    MeasurementReader *reader = context;
    Measurement *measurement = reader->measurement;
    const char *name = required_text(reader, row);
    size_t index = measurement_axis(measurement, name);
    if (index == measurement->axis_count)
        PUSH(reader->arena, measurement->axes, measurement->axis_count)->name = name;
    Axis *axis = &measurement->axes[index];
    Value *value = PUSH(reader->arena, axis->values, axis->count);
    value->type = (ValueType)csv_row_choice(row, value_type_names, COUNT_OF(value_type_names));
    value->text =
        canonical(reader->arena, value->type, arena_text(reader->arena, csv_row_text(row)), &value->number);
    if (!value->text)
        csv_row_reject(row, "is not of its type");
}

static uint64_t value_key(size_t axis, ValueType type, const char *text) {
    return hash_text(hash_number(hash_number(HASH_START, axis), type), text);
}

static void index_values(MeasurementReader *reader) {
    const Measurement *measurement = reader->measurement;
    for (size_t i = 0; i < measurement->axis_count; i++)
        for (Value *value = measurement->axes[i].values;
             value < measurement->axes[i].values + measurement->axes[i].count; value++)
            *map_slot(&reader->scratch, &reader->values, value_key(i, value->type, value->text)) = value;
}

static const Value *read_value(MeasurementReader *reader, CsvRow *row, size_t axis) {
    if (!reader->values.count)
        index_values(reader);
    static const ValueType types[] = {VALUE_TEXT, VALUE_BOOLEAN, VALUE_NUMBER};
    const char *cell = csv_row_text(row);
    const Value *found = NULL;
    double number;
    for (size_t i = 0; !found && i < COUNT_OF(types); i++)
        found = map_get(&reader->values,
                        value_key(axis, types[i], canonical(&reader->scratch, types[i], cell, &number)));
    if (!found)
        csv_row_reject(row, "is not one of the axis's values");
    return found;
}

static void read_counter(void *context, CsvRow *row) {
    MeasurementReader *reader = context;
    Measurement *measurement = reader->measurement;
    Counter *counter = PUSH(reader->arena, measurement->counters, measurement->counter_count);
    counter->name = required_text(reader, row);
    counter->event = arena_text(reader->arena, csv_row_text(row));
    bool counted = !csv_row_skip_blank(row);
    counter->pass = counted ? csv_row_integer(row, UINT16_MAX) : 0;
    for (const Counter *earlier = measurement->counters; counted && earlier < counter; earlier++)
        counter->slot += !earlier->unavailable && earlier->pass == counter->pass;
    if (counter->slot >= MAX_IN_PASS)
        csv_row_reject(row, "has too many counters");
    counter->proven = csv_row_choice(row, boolean_names, 2);
    counter->unavailable = counted ? NULL : required_text(reader, row);
}

static void read_point(void *context, CsvRow *row) {
    MeasurementReader *reader = context;
    Measurement *measurement = reader->measurement;
    Point *point = &measurement->points[csv_row_integer(row, measurement->point_count - 1)];
    if (point->kernel)
        csv_row_reject(row, "appears twice");
    point->kernel = required_text(reader, row);
    point->values = NEW(reader->arena, const Value *, measurement->axis_count);
    for (size_t i = 0; i < measurement->axis_count; i++)
        point->values[i] = read_value(reader, row, i);
    point->code_hash = shared_text(reader, row);
    point->unroll = csv_row_integer(row, UINT32_MAX);
    point->per = csv_row_number(row);
    if (!(point->per > 0))
        csv_row_reject(row, "is not a positive number");
    point->status = (Status)csv_row_choice(row, status_names, STATUS_COUNT);
    point->note = point->status >= STATUS_SKIPPED ? required_text(reader, row) : shared_text(reader, row);
    point->threads = csv_row_integer(row, MAX_THREADS);
    point->plan_hash = shared_text(reader, row);
    point->listing_hash = shared_text(reader, row);
    point->metric_note = shared_text(reader, row);
    for (Drop reason = 0; reason < DROP_COUNT; reason++)
        point->dropped[reason] = csv_row_integer(row, INT64_MAX);
    if (!row->failed)
        point->label = measurement_label(reader->arena, measurement, point);
}

static uint64_t read_positive(CsvRow *row) {
    uint64_t value = csv_row_integer(row, INT64_MAX);
    if (!value)
        csv_row_reject(row, "cannot be 0");
    return value;
}

// Every counter has two columns. Gives those of the sample's pass, or NULL unless all of them are filled.
static const Count *read_counts(MeasurementReader *reader, CsvRow *row, size_t pass) {
    const Measurement *measurement = reader->measurement;
    Count counts[MAX_IN_PASS];
    size_t read = 0, wanted = 0;
    for (size_t i = 0; i < measurement->counter_count; i++) {
        bool in_pass = !measurement->counters[i].unavailable && measurement->counters[i].pass == pass;
        wanted += in_pass;
        if (csv_row_skip_blank(row)) {
            csv_row_text(row);
            continue;
        }
        Count count = {.value = csv_row_integer(row, INT64_MAX)};
        count.overhead = csv_row_integer(row, INT64_MAX);
        if (in_pass)
            counts[read++] = count;
    }
    return read && read == wanted ? arena_copy(reader->sample_arena, counts, read * sizeof(Count)) : NULL;
}

static void read_sample(void *context, CsvRow *row) {
    MeasurementReader *reader = context;
    if (reader->sample_count == reader->max_samples)
        return; // more rows than the manifest says, which is reported at the end
    Sample *sample = &reader->samples[reader->sample_count++];
    sample->order = (uint32_t)csv_row_integer(row, reader->measurement->point_count - 1);
    sample->repetition = (uint32_t)csv_row_integer(row, MAX_REPETITIONS);
    sample->pass = (uint16_t)csv_row_integer(row, UINT16_MAX);
    sample->index = (uint16_t)csv_row_integer(row, UINT16_MAX);
    sample->cpu = (int32_t)csv_row_integer(row, INT32_MAX);
    sample->iterations = read_positive(row);
    sample->ticks = csv_row_integer(row, INT64_MAX);
    sample->overhead_ticks = csv_row_integer(row, INT64_MAX);
    sample->before.chain = read_positive(row);
    sample->after.chain = read_positive(row);
    sample->before.gate = read_positive(row);
    sample->after.gate = read_positive(row);
    sample->primer = csv_row_skip_blank(row) ? 0 : read_positive(row);
    sample->counts = read_counts(reader, row, sample->pass);
}

static int by_point_and_repetition(const void *a, const void *b) {
    const Sample *x = a, *y = b;
    uint64_t first = (uint64_t)x->repetition << 32 | (uint64_t)x->pass << 16 | x->index;
    uint64_t second = (uint64_t)y->repetition << 32 | (uint64_t)y->pass << 16 | y->index;
    return x->order != y->order ? (x->order > y->order) - (x->order < y->order)
                                : (first > second) - (first < second);
}

static void assign_samples_to_points(MeasurementReader *reader) {
    Sample *samples = reader->samples;
    if (reader->sample_count)
        qsort(samples, reader->sample_count, sizeof *samples, by_point_and_repetition);
    for (size_t i = 0; i < reader->sample_count; i++) {
        Point *point = &reader->measurement->points[samples[i].order];
        if (!point->sample_count)
            point->samples = &samples[i];
        point->sample_count++;
    }
}

static uint64_t read_address(CsvRow *row) {
    return strtoull(csv_row_text(row), NULL, 16);
}

static void read_instruction(void *context, CsvRow *row) {
    MeasurementReader *reader = context;
    void **slot = map_slot(&reader->scratch, &reader->listings, hash_text(HASH_START, csv_row_text(row)));
    if (!*slot)
        *slot = NEW(&reader->scratch, Listing, 1);
    Listing *listing = *slot;
    Instruction *instruction = PUSH(&reader->scratch, listing->instructions, listing->count);
    instruction->part = (uint8_t)csv_row_choice(row, listing_part_names, COUNT_OF(listing_part_names));
    instruction->address = read_address(row);
    uint8_t bytes[UINT8_MAX];
    for (char *at = (char *)csv_row_text(row), *end; instruction->size < UINT8_MAX;
         at = end, instruction->size++) {
        bytes[instruction->size] = (uint8_t)strtoul(at, &end, 16);
        if (end == at)
            break;
    }
    instruction->bytes = arena_copy(reader->arena, bytes, instruction->size);
    instruction->text = required_text(reader, row);
    instruction->flow = (uint8_t)csv_row_choice(row, flow_names, COUNT_OF(flow_names));
    instruction->target = read_address(row);
    instruction->hot = csv_row_choice(row, boolean_names, 2);
}

static int by_address(const void *a, const void *b) {
    uint64_t x = ((const Instruction *)a)->address, y = ((const Instruction *)b)->address;
    return (x > y) - (x < y);
}

static void assign_listings_to_points(MeasurementReader *reader) {
    Map kept = {0}; // the listings that have been moved out of the scratch arena
    for (size_t i = 0; i < reader->measurement->point_count; i++) {
        Point *point = &reader->measurement->points[i];
        uint64_t key = hash_text(HASH_START, point->listing_hash);
        Listing *listing = map_get(&reader->listings, key);
        if (listing && !map_get(&kept, key)) {
            listing->instructions =
                arena_copy(reader->arena, listing->instructions, listing->count * sizeof(Instruction));
            qsort(listing->instructions, listing->count, sizeof(Instruction), by_address);
            *map_slot(&reader->scratch, &kept, key) = listing;
        }
        point->listing = listing ? *listing : (Listing){0};
    }
}

static void read_modelled(void *context, CsvRow *row) {
    MeasurementReader *reader = context;
    Point *point = &reader->measurement->points[csv_row_integer(row, reader->measurement->point_count - 1)];
    Modelled *modelled = PUSH(reader->arena, point->modelled, point->modelled_count);
    modelled->model = csv_row_skip_blank(row) ? "" : shared_text(reader, row);
    modelled->metric = required_text(reader, row);
    modelled->value = csv_row_number(row);
    modelled->note = required_text(reader, row);
}

bool measurement_is_stored(const Folder *folder, const char *stem) {
    return folder_entry(folder, stored_file_name(folder->arena, stem, FILE_POINTS));
}

// How many rows to allocate. The manifest's count is believed only as far as the file's size allows.
static size_t expected_rows(const Folder *folder, const char *stem, MeasurementFile kind) {
    enum { SHORTEST_ROW_BYTES = 16 };
    const char *name = stored_file_name(folder->arena, stem, kind);
    const ManifestEntry *entry = folder_entry(folder, name);
    size_t max = folder_file_size(folder, name) / SHORTEST_ROW_BYTES;
    size_t rows = entry && entry->checksum.rows < max ? entry->checksum.rows : max;
    return rows ? rows : 1;
}

bool measurement_read(Folder *folder, const char *stem, Measurement *measurement, Error *error) {
    static RowVisitor *const readers[] = {read_axis,   read_counter,     read_point,
                                          read_sample, read_instruction, read_modelled};
    Arena *arena = folder->arena;
    MeasurementReader reader = {arena, .measurement = measurement,
                                .max_samples = expected_rows(folder, stem, FILE_SAMPLES)};
    reader.sample_arena = measurement->sample_arena ? measurement->sample_arena : arena;
    reader.samples = NEW(reader.sample_arena, Sample, reader.max_samples);
    measurement->point_count = expected_rows(folder, stem, FILE_POINTS);
    measurement->points = NEW(arena, Point, measurement->point_count);
    bool read = true;
    for (MeasurementFile kind = 0; read && kind < FILE_SUMMARY; kind++)
        read = folder_read_csv(folder, stored_file_name(folder->arena, stem, kind),
                               columns_of(arena, kind, measurement), readers[kind], &reader, error);
    if (read && !measurement->points[0].kernel)
        read = FAIL(error, "%s has no points",
                    folder_path(folder, stored_file_name(folder->arena, stem, FILE_POINTS)));
    if (read) {
        assign_samples_to_points(&reader);
        assign_listings_to_points(&reader);
    }
    arena_free(&reader.scratch);
    return read && generated_file_read(folder, stem, measurement, error) &&
           ungated_file_read(folder, stem, measurement, error);
}
