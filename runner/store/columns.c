// The columns of a measurement's files.
#include "store/columns.h"

#include <inttypes.h>
#include <math.h>

const char *const value_type_names[3] = {"number", "text", "boolean"};
const char *const listing_part_names[PART_COUNT + 1] = {"helpers", "setup", "loop", "teardown", "other"};
const char *const flow_names[FLOW_SYSTEM + 1] = {"next", "branch", "jump", "call", "return", "system"};
const char *const boolean_names[2] = {"false", "true"};

CsvHeader columns_of(Arena *arena, MeasurementFile kind, const Measurement *measurement) {
    static const char *const own[] = {
        [FILE_AXES] = "axis,type,value",
        [FILE_COUNTERS] = "metric,event,pass,proven,note",
        [FILE_POINTS] = "code_hash,unroll,per,status,note,thread_count,plan_hash,listing_hash,caution",
        [FILE_SAMPLES] =
            ("point,repetition,pass,sample,cpu,iterations,ticks,overhead_ticks,calibration_before,"
             "calibration_after,gate_before,gate_after,primer_ticks"),
        [FILE_LISTINGS] = "listing_hash,part,address,bytes,instruction,flow,target,hot",
        [FILE_MODEL] = "point,model,metric,value,note",
        [FILE_SUMMARY] = "metric,value,low,high,repetitions,origin,status,note",
        [FILE_PROBE] = "point,metric,value,low,high,note",
        [FILE_TRACE] = "point,metric,value,low,high,note",
        [FILE_PATH] = "point,start,end,executions",
        [FILE_FUNCTIONS] = "point,function,bytes,code_hash,instructions",
        [FILE_GENERATED] =
            "point,instruction,metric,from,to,setup,code,copies,bridge,bridge_share,upper_bound,note",
        [FILE_UNGATED] = "point,visits,effect,scatter",
    };
    CsvHeader header = {0};
    if (kind == FILE_POINTS || kind == FILE_SUMMARY) {
        csv_header_add(arena, &header, "point,kernel");
        for (size_t i = 0; i < measurement->axis_count; i++)
            csv_header_add_one(arena, &header, measurement->axes[i].name);
    }
    csv_header_add(arena, &header, own[kind]);
    for (Drop reason = 0; kind == FILE_POINTS && reason < DROP_COUNT; reason++)
        csv_header_add_one(arena, &header, arena_format(arena, "dropped_%s", drop_names[reason]));
    for (size_t i = 0; kind == FILE_SAMPLES && i < measurement->counter_count; i++) {
        csv_header_add_one(arena, &header, measurement->counters[i].name);
        csv_header_add_one(arena, &header, arena_format(arena, "overhead_%s", measurement->counters[i].name));
    }
    return header;
}

void columns_write_address(CsvWriter *writer, uint64_t address) {
    char text[24] = "";
    if (address)
        snprintf(text, sizeof text, "0x%" PRIx64, address);
    csv_write_text(writer, text);
}

void columns_write_ranged(CsvWriter *writer, size_t point, const RangedValue *value, int digits) {
    csv_write_integer(writer, point);
    csv_write_text(writer, value->metric);
    csv_write_number(writer, value->value, digits);
    csv_write_number(writer, value->low, digits);
    csv_write_number(writer, value->high, digits);
    csv_write_text(writer, value->note);
}

Point *columns_read_ranged(Arena *arena, CsvRow *row, const Measurement *measurement, RangedValue *value) {
    Point *point = &measurement->points[csv_row_integer(row, measurement->point_count - 1)];
    value->metric = arena_text(arena, csv_row_text(row));
    value->value = csv_row_number(row);
    value->low = csv_row_number(row);
    value->high = csv_row_number(row);
    value->note = csv_row_skip_blank(row) ? NULL : arena_text(arena, csv_row_text(row));
    if (isnan(value->value) && !value->note)
        csv_row_reject(row, "must say why there is no value");
    return point;
}
