// The columns of a measurement's files.
#include "store/columns.h"

const char *const sheet_names[] = {"axes.csv",     "counters.csv", "points.csv", "samples.csv",
                                   "listings.csv", "model.csv",    "summary.csv"};
const char *const value_type_names[3] = {"number", "text", "boolean"};
const char *const listing_part_names[PART_COUNT + 1] = {"helpers", "setup", "loop", "teardown", "other"};
const char *const flow_names[FLOW_SYSTEM + 1] = {"next", "branch", "jump", "call", "return", "system"};
const char *const boolean_names[2] = {"false", "true"};

Header columns_of(Arena *arena, SheetKind kind, const Measurement *measurement) {
    static const char *const own[] = {
        [SHEET_AXES] = "axis,type,value",
        [SHEET_COUNTERS] = "metric,event,pass,proven,note",
        [SHEET_POINTS] = "code_hash,unroll,per,status,note,thread_count,plan_hash,listing_hash,caution",
        [SHEET_SAMPLES] =
            ("point,repetition,pass,sample,cpu,iterations,ticks,overhead_ticks,calibration_before,"
             "calibration_after,gate_before,gate_after,primer_ticks"),
        [SHEET_LISTINGS] = "listing_hash,part,address,bytes,instruction,flow,target,hot",
        [SHEET_MODEL] = "point,model,metric,value,note",
        [SHEET_SUMMARY] = "metric,value,low,high,repetitions,origin,status,note",
    };
    Header header = {0};
    if (kind == SHEET_POINTS || kind == SHEET_SUMMARY) {
        header_add(arena, &header, "point,kernel");
        for (size_t i = 0; i < measurement->axis_count; i++)
            header_add_one(arena, &header, measurement->axes[i].name);
    }
    header_add(arena, &header, own[kind]);
    for (Drop reason = 0; kind == SHEET_POINTS && reason < DROP_COUNT; reason++)
        header_add_one(arena, &header, arena_format(arena, "dropped_%s", drop_names[reason]));
    for (size_t i = 0; kind == SHEET_SAMPLES && i < measurement->counter_count; i++) {
        header_add_one(arena, &header, measurement->counters[i].name);
        header_add_one(arena, &header, arena_format(arena, "overhead_%s", measurement->counters[i].name));
    }
    return header;
}
