// Look-ups in a measurement.
#include "records/measurement.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

const char *const drop_names[DROP_COUNT] = {"settling", "priming",   "busy",
                                            "clock",    "preempted", "multiplexed"};

size_t measurement_count_ungated(const Measurement *measurement) {
    size_t count = 0;
    for (size_t i = 0; i < measurement->point_count; i++)
        count += measurement->points[i].waiver != NULL;
    return count;
}

double gate_waiver_allowance(const GateWaiver *waiver) {
    static const double NEGLIGIBLE = 0.003, SHARE_OF_SCATTER = 1.0 / 3;
    return fmax(NEGLIGIBLE, SHARE_OF_SCATTER * waiver->scatter);
}

const char *value_number_text(Arena *arena, double number) {
    return arena_format(arena, number == floor(number) && fabs(number) < 0x1p63 ? "%.0f" : "%.15g",
                        number == 0 ? 0 : number);
}

const char *measurement_label(Arena *arena, const Measurement *measurement, const Point *point) {
    Buffer label = {0};
    buffer_format(&label, "\"%s\"", point->kernel);
    for (size_t i = 0; i < measurement->axis_count; i++)
        buffer_format(&label, "%s%s=%s", i ? ", " : " (", measurement->axes[i].name, point->values[i]->text);
    buffer_text(&label, measurement->axis_count ? ")" : "");
    return buffer_finish(&label, arena);
}

void measurement_free_samples(Measurement *measurement) {
    if (!measurement->sample_arena)
        return;
    arena_free(measurement->sample_arena);
    for (size_t i = 0; i < measurement->point_count; i++)
        measurement->points[i].samples = NULL;
}

size_t measurement_axis(const Measurement *measurement, const char *name) {
    size_t index = 0;
    while (index < measurement->axis_count && !text_equal(measurement->axes[index].name, name))
        index++;
    return index;
}

size_t measurement_count_generated(const Measurement *measurement) {
    size_t count = 0;
    for (size_t i = 0; i < measurement->point_count; i++)
        count += measurement->points[i].generated != NULL;
    return count;
}

bool point_runs(const Point *point, const Instruction *instruction) {
    return point->path.count ? path_executions(&point->path, instruction->address) > 0 : instruction->hot;
}

void point_fail(Point *point, const char *note) {
    point->status = STATUS_FAILED;
    point->note = note;
    point->metric_note = NULL;
    point->sample_count = point->traced_count = 0;
}

void point_add_caution(Arena *arena, Point *point, const char *caution) {
    point->metric_note =
        point->metric_note ? arena_format(arena, "%s; %s", point->metric_note, caution) : caution;
}

bool point_is_left_out(const Point *point) {
    return point->status == STATUS_SKIPPED && text_equal(point->note, LEFT_OUT_NOTE);
}

bool point_is_unmoved(const Point *point) {
    return point->metric_note && strstr(point->metric_note, UNMOVED_NOTE);
}

const Estimate *point_estimate(const Point *point, const char *metric, Origin origin) {
    const Estimate *found = NULL;
    for (const Estimate *estimate = point->estimates; estimate < point->estimates + point->estimate_count;
         estimate++) {
        bool wanted = origin == ORIGIN_COUNT ? estimate->origin <= ORIGIN_TRACED : estimate->origin == origin;
        if (wanted && text_equal(estimate->name, metric) && (!found || found->status >= STATUS_SKIPPED))
            found = estimate;
    }
    return found;
}
