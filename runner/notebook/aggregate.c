// Computes one number from many points: their mean or median, or which is the fastest or slowest.
//
// A figure's metric may ask for the same number at every point. So it is computed once for each resample, and
// the status and the notes of an outcome come from the few points that decide them.
#include "base/text.h"
#include "notebook/interpreter.h"
#include "stats/verdict.h"

#include <math.h>
#include <string.h>

// Fewer points than this are read again each time, since their kept values would take too much memory.
enum { MIN_POINTS_TO_KEEP = 32 };

typedef struct {
    const Point *point;
    const Estimate *estimate;
} Member;

// It is the start of a Lua userdata, which also holds its arrays.
typedef struct {
    const Point *first_point; // of the measurement
    Member *members;
    Member *deciding; // those that add to an outcome what no earlier member has added
    size_t count, deciding_count;
    double *values; // scratch space, one for each member
    SharedValue *kept;
    size_t kept_count;
    bool is_median;
    double sign;   // 1 to choose the slowest, -1 for the fastest
    size_t chosen; // the member that wins on the first repetitions
} Aggregate;

static Aggregate *push_aggregate(lua_State *lua, size_t count) {
    size_t kept_count = count >= MIN_POINTS_TO_KEEP ? SHARED_VALUES_FOR(CLAIM_RESAMPLES) : 0;
    size_t bytes =
        sizeof(Aggregate) + count * (2 * sizeof(Member) + sizeof(double)) + kept_count * sizeof(SharedValue);
    Aggregate *aggregate = memset(lua_newuserdatauv(lua, bytes, 0), 0, bytes);
    aggregate->first_point = ((const Measurement *)lua_touserdata(lua, 1))->points;
    aggregate->members = (Member *)(aggregate + 1);
    aggregate->deciding = aggregate->members + count;
    aggregate->values = (double *)(aggregate->deciding + count);
    aggregate->kept = (SharedValue *)(aggregate->values + count);
    aggregate->kept_count = kept_count;
    return aggregate;
}

// The point of an item of the list of rows, which is the second argument.
static const Point *listed_point(lua_State *lua, const Aggregate *aggregate, size_t index) {
    lua_rawgeti(lua, 2, (lua_Integer)index + 1);
    const Point *point = &aggregate->first_point[lua_tointeger(lua, -1) - 1];
    lua_pop(lua, 1);
    return point;
}

static bool is_new_note(Arena *arena, Map *seen, const char *note) {
    if (!note || map_get(seen, hash_text(HASH_START, note)))
        return false;
    *map_slot(arena, seen, hash_text(HASH_START, note)) = seen; // any pointer will do
    return true;
}

static void find_deciding(Aggregate *aggregate) {
    Arena arena = {0};
    Map notes = {0};
    Status worst = STATUS_OK;
    unsigned origins = 0;
    size_t fewest = SIZE_MAX;
    double drift = 0;
    for (const Member *member = aggregate->members; member < aggregate->members + aggregate->count;
         member++) {
        const Estimate *estimate = member->estimate;
        bool decides = is_new_note(&arena, &notes, member->point->metric_note);
        decides |= is_new_note(&arena, &notes, native_traced_note(estimate));
        decides |= estimate->status > worst || estimate->drift > drift;
        drift = estimate->drift > drift ? estimate->drift : drift;
        worst = estimate->status > worst ? estimate->status : worst;
        if (estimate->status < STATUS_SKIPPED) {
            bool has_fewer = estimate->count && estimate->count < fewest;
            decides |= has_fewer || !(origins & 1U << estimate->origin);
            fewest = has_fewer ? estimate->count : fewest;
            origins |= 1U << estimate->origin;
        }
        if (decides)
            aggregate->deciding[aggregate->deciding_count++] = *member;
        if (estimate->is_range) // each reader moves it to its ends in an order of its own
            aggregate->kept_count = 0;
    }
    arena_free(&arena);
}

static double evaluate(const Aggregate *aggregate, EstimateReader *reader, SharedFormula *formula) {
    for (size_t i = 0; aggregate->kept_count && reader_is_first(reader) && i < aggregate->deciding_count; i++)
        reader_depend(reader, aggregate->deciding[i].estimate, aggregate->deciding[i].point->label);
    return reader_shared_value(reader, aggregate->kept, aggregate->kept_count, formula, aggregate);
}

static void read_values(const Aggregate *aggregate, EstimateReader *reader) {
    for (size_t i = 0; i < aggregate->count; i++)
        aggregate->values[i] =
            reader_value(reader, aggregate->members[i].estimate, 0, aggregate->members[i].point->label);
}

// ---- Choosing

// The first of the members with the best of `values`.
static size_t best_member(const Aggregate *aggregate) {
    size_t chosen = 0;
    double best = -INFINITY;
    for (size_t i = 0; i < aggregate->count; i++) {
        if (aggregate->sign * aggregate->values[i] > best) {
            chosen = i;
            best = aggregate->sign * aggregate->values[i];
        }
    }
    return chosen;
}

static double choose_in_resample(const void *aggregate, EstimateReader *reader) {
    read_values(aggregate, reader);
    return (double)best_member(aggregate);
}

static int choose(lua_State *lua) {
    const Aggregate *aggregate = lua_touserdata(lua, lua_upvalueindex(1));
    EstimateReader *reader = interpreter_of(lua)->reader;
    size_t chosen = aggregate->chosen;
    for (size_t i = 0; reader && reader_is_first(reader) && i < aggregate->deciding_count; i++)
        if (aggregate->deciding[i].estimate->status >= STATUS_NOISY)
            reader_touch(reader, aggregate->deciding[i].estimate, aggregate->deciding[i].point->label);
    if (lua_toboolean(lua, 1) && reader && reader_will_resample(reader)) {
        size_t varied = (size_t)evaluate(aggregate, reader, choose_in_resample);
        chosen = reader_is_first(reader) ? chosen : varied;
    }
    lua_pushinteger(lua, aggregate->members[chosen].point - aggregate->first_point + 1);
    return 1;
}

// native.chooser(measurement, rows, word) returns a function that gives the "fastest" or "slowest" of the
// rows. It looks only at their first repetitions, so that the others can give an unbiased value. If the
// function's argument is true, each resample chooses again, so that the interval shows how sure the choice
// is.
int native_chooser(lua_State *lua) {
    size_t count = lua_rawlen(lua, 2);
    Aggregate *aggregate = push_aggregate(lua, count);
    aggregate->sign = text_equal(lua_tostring(lua, 3), "slowest") ? 1 : -1;
    aggregate->count = count;
    for (size_t i = 0; i < count; i++) {
        const Point *point = listed_point(lua, aggregate, i);
        aggregate->members[i] = (Member){point, point_estimate(point, "cycles", ORIGIN_COUNT)};
        aggregate->values[i] = estimate_choosing_value(aggregate->members[i].estimate);
    }
    aggregate->chosen = best_member(aggregate);
    find_deciding(aggregate);
    lua_pushcclosure(lua, choose, 1);
    return 1;
}

// ---- Averaging

// The sum is taken in the order of the points, as `mean` in lua/helpers.lua takes it, so that the two agree.
static double average_in_resample(const void *context, EstimateReader *reader) {
    const Aggregate *aggregate = context;
    read_values(aggregate, reader);
    if (aggregate->is_median)
        return stats_median(aggregate->values, aggregate->count);
    double sum = 0;
    for (size_t i = 0; i < aggregate->count; i++)
        sum += aggregate->values[i];
    return sum / (double)aggregate->count;
}

static int average(lua_State *lua) {
    const Aggregate *aggregate = lua_touserdata(lua, lua_upvalueindex(1));
    EstimateReader *reader = interpreter_of(lua)->reader;
    if (!reader)
        return 0;
    for (size_t i = 0; reader_is_first(reader) && i < aggregate->deciding_count; i++)
        native_add_notes(reader, aggregate->deciding[i].point, aggregate->deciding[i].estimate);
    lua_pushnumber(lua, evaluate(aggregate, reader, average_in_resample));
    const Estimate *last = aggregate->members[aggregate->count - 1].estimate;
    return last->status < STATUS_SKIPPED ? 1 : luaL_error(lua, "%s has no value", last->name);
}

// native.average(measurement, rows, word, metric) returns a function that gives the "mean" or "median" of the
// metric. Either returns nothing if the metric cannot be read, and reading it from a point then says why.
int native_average(lua_State *lua) {
    size_t count = lua_rawlen(lua, 2);
    Aggregate *aggregate = push_aggregate(lua, count);
    Notebook notebook = {.interpreter = interpreter_of(lua)};
    aggregate->is_median = text_equal(lua_tostring(lua, 3), "median");
    // Reading stops with an error at the first point that has no value.
    for (bool has_value = true; has_value && aggregate->count < count;) {
        Error ignored;
        const Point *point = listed_point(lua, aggregate, aggregate->count);
        const Estimate *estimate =
            notebook_metric(&notebook, point, lua_tostring(lua, 4), ORIGIN_COUNT, &ignored);
        if (!estimate)
            return 0;
        aggregate->members[aggregate->count++] = (Member){point, estimate};
        has_value = estimate->status < STATUS_SKIPPED;
    }
    find_deciding(aggregate);
    lua_pushcclosure(lua, average, 1);
    return 1;
}
