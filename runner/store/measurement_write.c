// Writes a measurement's files.
#include "store/measurement_files.h"

#include "base/hash.h"
#include "store/columns.h"
#include "store/generated_file.h"
#include "store/ungated_file.h"

#include <stdlib.h>

// If a part of a listing is long, only this many instructions from its start and its end are stored.
enum { LISTED_HEAD = 160, LISTED_TAIL = 16 };
enum { SUMMARY_DIGITS = 7, EXACT_DIGITS = 15 };

static void write_value(CsvWriter *writer, const Value *value) {
    if (value->type == VALUE_TEXT)
        csv_write_text(writer, value->text);
    else
        csv_write_verbatim(writer, value->text);
}

static void write_axes(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    for (const Axis *axis = measurement->axes; axis < measurement->axes + measurement->axis_count; axis++) {
        for (size_t i = 0; i < axis->count; i++) {
            csv_write_text(writer, axis->name);
            csv_write_text(writer, value_type_names[axis->values[i].type]);
            write_value(writer, &axis->values[i]);
        }
    }
}

static void write_counters(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    for (size_t i = 0; i < measurement->counter_count; i++) {
        const Counter *counter = &measurement->counters[i];
        csv_write_text(writer, counter->name);
        csv_write_text(writer, counter->event);
        if (counter->unavailable)
            csv_write_text(writer, NULL);
        else
            csv_write_integer(writer, counter->pass);
        csv_write_text(writer, boolean_names[counter->proven]);
        csv_write_text(writer, counter->unavailable);
    }
}

static const Point *write_identity(CsvWriter *writer, const Measurement *measurement, size_t index) {
    const Point *point = &measurement->points[index];
    csv_write_integer(writer, index);
    csv_write_text(writer, point->kernel);
    for (size_t i = 0; i < measurement->axis_count; i++)
        write_value(writer, point->values[i]);
    return point;
}

static void write_points(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    for (size_t i = 0; i < measurement->point_count; i++) {
        const Point *point = write_identity(writer, measurement, i);
        csv_write_text(writer, point->code_hash);
        csv_write_integer(writer, point->unroll);
        csv_write_number(writer, point->per, EXACT_DIGITS);
        csv_write_text(writer, status_names[point->status]);
        csv_write_text(writer, point->note);
        csv_write_integer(writer, point->threads);
        csv_write_text(writer, point->plan_hash);
        csv_write_text(writer, point->listing_hash);
        csv_write_text(writer, point->metric_note);
        for (Drop reason = 0; reason < DROP_COUNT; reason++)
            csv_write_integer(writer, point->dropped[reason]);
    }
}

typedef struct {
    uint32_t order, point, sample;
} SampleIndex;

static int by_order_taken(const void *a, const void *b) {
    uint32_t x = ((const SampleIndex *)a)->order, y = ((const SampleIndex *)b)->order;
    return (x > y) - (x < y);
}

static void write_sample(CsvWriter *writer, const Measurement *measurement, SampleIndex index) {
    const Sample *sample = &measurement->points[index.point].samples[index.sample];
    const uint64_t numbers[] = {index.point,         sample->repetition,     sample->pass,
                                sample->index,       (uint64_t)sample->cpu,  sample->iterations,
                                sample->ticks,       sample->overhead_ticks, sample->before.chain,
                                sample->after.chain, sample->before.gate,    sample->after.gate};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        csv_write_integer(writer, numbers[i]);
    if (sample->primer)
        csv_write_integer(writer, sample->primer);
    else
        csv_write_text(writer, NULL);
    for (size_t i = 0; i < measurement->counter_count; i++) {
        const Counter *counter = &measurement->counters[i];
        if (sample->counts && !counter->unavailable && counter->pass == sample->pass) {
            csv_write_integer(writer, sample->counts[counter->slot].value);
            csv_write_integer(writer, sample->counts[counter->slot].overhead);
        } else {
            csv_write_text(writer, NULL);
            csv_write_text(writer, NULL);
        }
    }
}

static void write_samples(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    size_t count = 0;
    for (size_t i = 0; i < measurement->point_count; i++)
        count += measurement->points[i].sample_count;
    SampleIndex *indexes = memory_resize(NULL, count * sizeof *indexes), *next = indexes;
    for (uint32_t i = 0; i < measurement->point_count; i++)
        for (uint32_t j = 0; j < measurement->points[i].sample_count; j++)
            *next++ = (SampleIndex){measurement->points[i].samples[j].order, i, j};
    qsort(indexes, count, sizeof *indexes, by_order_taken);
    for (size_t i = 0; i < count; i++)
        write_sample(writer, measurement, indexes[i]);
    free(indexes);
}

static void write_instruction(CsvWriter *writer, const Point *point, const Instruction *instruction) {
    char bytes[3 * UINT8_MAX + 1] = " ";
    for (size_t i = 0; i < instruction->size; i++)
        snprintf(bytes + 3 * i, 4, " %02x", instruction->bytes[i]);
    csv_write_text(writer, point->listing_hash);
    csv_write_text(writer, listing_part_names[instruction->part]);
    columns_write_address(writer, instruction->address);
    csv_write_text(writer, bytes + 1);
    csv_write_text(writer, instruction->text);
    csv_write_text(writer, flow_names[instruction->flow]);
    columns_write_address(writer, instruction->target);
    csv_write_text(writer, boolean_names[point_runs(point, instruction)]);
}

static void write_listing(CsvWriter *writer, const Point *point) {
    const Instruction *all = point->listing.instructions;
    for (size_t start = 0, end = 0; start < point->listing.count; start = end) {
        while (end < point->listing.count && all[end].part == all[start].part &&
               point_runs(point, &all[end]) == point_runs(point, &all[start]))
            end++;
        for (size_t i = start; i < end; i++)
            if (i - start < LISTED_HEAD || end - i <= LISTED_TAIL)
                write_instruction(writer, point, &all[i]);
    }
}

static void write_listings(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    Arena arena = {0};
    Map written = {0};
    for (Point *point = measurement->points; point < measurement->points + measurement->point_count;
         point++) {
        void **slot = map_slot(&arena, &written, hash_text(HASH_START, point->listing_hash));
        if (!*slot)
            write_listing(writer, point);
        *slot = point;
    }
    arena_free(&arena);
}

static void write_model(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    for (size_t i = 0; i < measurement->point_count; i++) {
        for (size_t j = 0; j < measurement->points[i].modelled_count; j++) {
            const Modelled *modelled = &measurement->points[i].modelled[j];
            csv_write_integer(writer, i);
            csv_write_text(writer, modelled->model);
            csv_write_text(writer, modelled->metric);
            csv_write_number(writer, modelled->value, SUMMARY_DIGITS);
            csv_write_text(writer, modelled->note);
        }
    }
}

static void write_summary(const void *context, CsvWriter *writer) {
    const Measurement *measurement = context;
    for (size_t i = 0; i < measurement->point_count; i++) {
        for (size_t j = 0; j < measurement->points[i].estimate_count; j++) {
            const Estimate *estimate = &write_identity(writer, measurement, i)->estimates[j];
            csv_write_text(writer, estimate->name);
            csv_write_number(writer, estimate->value, SUMMARY_DIGITS);
            csv_write_number(writer, estimate->low, SUMMARY_DIGITS);
            csv_write_number(writer, estimate->high, SUMMARY_DIGITS);
            if (estimate->count)
                csv_write_integer(writer, estimate->count);
            else
                csv_write_text(writer, NULL);
            csv_write_text(writer, origin_names[estimate->origin]);
            csv_write_text(writer, status_names[estimate->status]);
            csv_write_text(writer, estimate->note);
        }
    }
}

static bool write_one(Folder *folder, const char *stem, const Measurement *measurement, MeasurementFile kind,
                      Error *error) {
    static RowsWriter *const writers[] = {write_axes,    write_counters, write_points,
                                          write_samples, write_listings, write_model};
    return folder_write_csv(folder, stored_file_name(folder->arena, stem, kind),
                            columns_of(folder->arena, kind, measurement), writers[kind], measurement, error);
}

bool measurement_write(Folder *folder, const char *stem, const Measurement *measurement, Error *error) {
    for (MeasurementFile kind = 0; kind < FILE_SUMMARY; kind++)
        if (!write_one(folder, stem, measurement, kind, error))
            return false;
    return generated_file_write(folder, stem, measurement, error) &&
           ungated_file_write(folder, stem, measurement, error);
}

bool measurement_write_points(Folder *folder, const char *stem, const Measurement *measurement,
                              Error *error) {
    return write_one(folder, stem, measurement, FILE_POINTS, error);
}

Contents measurement_render_summary(Arena *arena, const Measurement *measurement) {
    return csv_render(arena, columns_of(arena, FILE_SUMMARY, measurement), write_summary, measurement);
}

bool measurement_write_summary(const Folder *folder, const char *stem, const Measurement *measurement,
                               Error *error) {
    return folder_write_derived(folder, stored_file_name(folder->arena, stem, FILE_SUMMARY),
                                columns_of(folder->arena, FILE_SUMMARY, measurement), write_summary,
                                measurement, error);
}
