// Takes the bridges out of the chains' times, and tells which figures are only upper bounds.
#include "results/instruction_rows.h"

#include "base/hash.h"
#include "base/text.h"
#include "records/port_map.h"

#include <math.h>
#include <string.h>

static const double TOLERANCE = 0.05, MIN_LATENCY = 0.9, MAX_FRACTION = 0.15, MAX_ERROR = 0.02;

static const Estimate *cycles_of(const Point *point) {
    return point_estimate(point, "cycles", ORIGIN_COUNT);
}

static const char *label_of(Arena *arena, const Measurement *measurement, const Point *point) {
    const char *label = point->generated->instruction;
    for (size_t i = 0; i < measurement->axis_count; i++)
        if (text_among(measurement->axes[i].name, "offset ssbd"))
            label =
                arena_format(arena, "%s (%s=%s)", label, measurement->axes[i].name, point->values[i]->text);
    return label;
}

static InstructionRow row_of(RunResults *results, const Measurement *measurement, const Point *point,
                             bool with_ports) {
    Arena *arena = &results->arena;
    const GeneratedLoop *loop = point->generated;
    const Estimate *cycles = cycles_of(point);
    InstructionRow row = {label_of(arena, measurement, point),
                          measurement,
                          point,
                          .value = cycles->value,
                          .low = cycles->low,
                          .high = cycles->high,
                          .status = cycles->status,
                          .origin = cycles->origin};
    const char *remark = generated_remark(arena, loop), *own = cycles->note ? cycles->note : "";
    if (isfinite(row.value) && remark && text_ends(own, remark)) { // the remark is worded again below
        size_t length = strlen(own) - strlen(remark);
        own = arena_copy(arena, own, length > 2 ? length - 2 : 0);
    }
    row.status_note = *own ? own : NULL;
    if (!isfinite(row.value))
        return row;
    row.is_bound = loop->is_bound;
    char *rest = loop->note ? arena_text(arena, loop->note) : NULL;
    for (char *part; (part = strsep(&rest, ";"));)
        words_add(arena, &row.notes, text_trim(part));
    if (with_ports && !loop->is_latency)
        row.ports =
            port_map_usage(arena, stored_run_info(&results->run, point->earlier_run), point, &row.port_gaps);
    return row;
}

// A share below 1 is half of a pair of instructions. That is known only if the pair takes two cycles, since
// neither can take less than one.
static void subtract_bridge(Arena *arena, InstructionRow *row, const Point *reference) {
    const GeneratedLoop *loop = row->point->generated;
    const Estimate *bridge = reference ? cycles_of(reference) : NULL;
    int length = (int)strcspn(loop->reference, " ");
    if (!bridge || !isfinite(bridge->value)) {
        row->is_bound = true;
        words_add(arena, &row->notes,
                  arena_format(arena, "it includes a bridge, as no kernel has measured latency = \"%s\"",
                               loop->reference));
    } else if (loop->share < 1 && fabs(bridge->value / 2 - 1) > TOLERANCE) {
        row->is_bound = true;
        words_add(arena, &row->notes,
                  arena_format(arena, "a round trip through the flags; one of %.*s and a select takes %.2f",
                               length, loop->reference, bridge->value));
    } else {
        row->value -= loop->share * bridge->value;
        row->low -= loop->share * bridge->high;
        row->high -= loop->share * bridge->low;
        if (bridge->run != cycles_of(row->point)->run) {
            row->low -= loop->share * bridge->value * bridge->drift;
            row->high += loop->share * bridge->value * bridge->drift;
            words_add(arena, &row->notes, arena_format(arena, DRIFT_NOTE, 100 * bridge->drift));
        }
        if (bridge->status > row->status) {
            row->status = bridge->status;
            row->status_note =
                arena_format(arena, "the bridge's own time is %s", status_names[bridge->status]);
        }
        words_add(arena, &row->notes,
                  loop->share < 1
                      ? arena_format(arena,
                                     "less half of the %.2f cycles measured for %.*s and a select, one of "
                                     "which closes the chain",
                                     bridge->value, length, loop->reference)
                      : arena_format(arena, "less %g × %.2f cycles measured for %.*s, which closes the chain",
                                     loop->share, bridge->value, length, loop->reference));
    }
}

static void mark_bound(Arena *arena, InstructionRow *row, const char *reason) {
    if (!row->is_bound)
        words_add(arena, &row->notes, reason);
    row->is_bound = true;
}

// A chain cannot run faster than the throughput allows, nor independent copies faster than their own chains
// do.
static void mark_bounds(Arena *arena, InstructionGroup *group) {
    InstructionRow *end = group->rows + group->count, *throughput = group->rows;
    while (throughput < end && throughput->point->generated->is_latency)
        throughput++;
    for (InstructionRow *row = group->rows; row < end; row++) {
        const GeneratedLoop *loop = row->point->generated;
        if (!loop->is_latency)
            continue;
        double chain = cycles_of(row->point)->value, rate = throughput < end ? throughput->value : NAN;
        if (row->value < MIN_LATENCY)
            mark_bound(
                arena, row,
                "under a cycle: the core does not wait for this input, or does the work as it renames");
        else if (rate > 1 + 2 * TOLERANCE && chain < rate * (1 + TOLERANCE))
            mark_bound(arena, row, "independent copies run no faster, so the latency may be lower");
        else if (fabs(row->value - round(row->value)) >
                 fmax(MAX_FRACTION, fmax(row->high - row->low, MAX_ERROR * row->value)))
            mark_bound(arena, row, "not a whole number: the copies differ, or sometimes wait for a port");
        if (row->status == STATUS_OK && chain * (1 + TOLERANCE) < rate)
            mark_bound(arena, throughput, "a chain of it runs faster than these independent copies");
        if (rate > 0 && text_equal(loop->from, loop->to) && !row->is_bound &&
            rate * throughput->point->generated->copies < chain * (1 + TOLERANCE))
            mark_bound(arena, throughput, "there are too few independent copies to hide the latency");
    }
}

typedef struct {
    InstructionGroup *groups;
    size_t count;
    Map positions;  // by a row's instruction: its group's index
    Map latencies;  // by the instruction: the first point that times its latency
    Map references; // those that the chain of another instruction has
} RowIndex;

static void add_row(Arena *arena, RowIndex *index, InstructionRow row) {
    const GeneratedLoop *loop = row.point->generated;
    size_t **position = (size_t **)map_slot(arena, &index->positions, hash_text(HASH_START, row.instruction));
    if (!*position) {
        *position = arena_copy(arena, &index->count, sizeof index->count);
        PUSH(arena, index->groups, index->count)->count = 0;
    }
    InstructionGroup *group = &index->groups[**position];
    *PUSH(arena, group->rows, group->count) = row;
    void **latency = map_slot(arena, &index->latencies, hash_text(HASH_START, loop->instruction));
    if (!*latency && loop->is_latency)
        *latency = (void *)row.point;
    if (loop->reference && !text_equal(loop->reference, loop->instruction))
        *map_slot(arena, &index->references, hash_text(HASH_START, loop->reference)) = index;
}

InstructionGroup *instruction_rows_of(RunResults *results, const NotebookResults *notebook, size_t *count) {
    Arena *arena = &results->arena;
    RowIndex index = {0};
    for (size_t i = 0; i < notebook->evaluated.measurement_count; i++) {
        const Measurement *measurement = notebook->measurements[i];
        bool with_ports = notebook->evaluated.measurements[i].ports;
        for (const Point *point = measurement->points; point < measurement->points + measurement->point_count;
             point++)
            if (point->generated)
                add_row(arena, &index, row_of(results, measurement, point, with_ports));
    }
    *count = 0;
    for (InstructionGroup *group = index.groups; group < index.groups + index.count; group++) {
        for (InstructionRow *row = group->rows; row < group->rows + group->count; row++) {
            const char *reference = row->point->generated->reference;
            if (reference && isfinite(row->value))
                subtract_bridge(arena, row, map_get(&index.latencies, hash_text(HASH_START, reference)));
        }
        mark_bounds(arena, group);
        if (group->count > 1 || !map_get(&index.references, hash_text(HASH_START, group->rows->instruction)))
            index.groups[(*count)++] = *group;
    }
    return index.groups;
}
