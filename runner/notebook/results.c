// Runs the functions of claims, figures and prose against a run's results.
#include "base/text.h"
#include "notebook/interpreter.h"
#include "records/metric.h"

#include <math.h>
#include <string.h>

bool native_is_metric(const Catalog *catalog, const char *name) {
    return text_among(name, "cycles ns branches page_faults") || metric_is_port(name) ||
           text_starts(name, "unit_") || catalog_find_portable(catalog, name);
}

static const char *why_absent(Arena *arena, const Point *point, Origin origin) {
    const Estimate *whole_group =
        point_estimate(point, METRIC_ALL_PORTS, origin == ORIGIN_COUNT ? ORIGIN_COUNTED : origin);
    if (origin == ORIGIN_COUNT)
        return "this CPU has no such event, or it is not among the measurement's `counters`";
    if (origin == ORIGIN_TRACED)
        return "only instructions, branches and taken_branches are traced, and not by the first release";
    return whole_group && whole_group->note
               ? whole_group->note
               : arena_format(arena, "nothing of that name was %s; it needs counters = { \"ports\" }",
                              origin_names[origin]);
}

// A metric that only other CPUs have is `unavailable` and not an error, so that a notebook runs on any CPU.
const Estimate *notebook_metric(Notebook *notebook, const Point *point, const char *name, Origin origin,
                                Error *error) {
    Interpreter *interpreter = notebook->interpreter;
    const Estimate *found = point_estimate(point, name, origin);
    if (found)
        return found;
    if (!native_is_metric(interpreter->script.catalog, name)) {
        Suggestion suggestion = {.word = name};
        for (size_t i = 0; i < point->estimate_count; i++)
            suggestion_consider(&suggestion, point->estimates[i].name);
        error_describe(error, true, "a point has no axis or metric `%s`%s", name,
                       suggestion_text(interpreter->arena, &suggestion, "`", "`", ""));
        return NULL;
    }
    bool unmeasured = point->status >= STATUS_SKIPPED;
    Arena *arena = interpreter->arena;
    Estimate absent = {.name = arena_text(arena, name),
                       .origin = origin == ORIGIN_COUNT ? ORIGIN_COUNTED : origin,
                       .status = unmeasured ? point->status : STATUS_UNAVAILABLE,
                       .note = unmeasured ? point->note : why_absent(arena, point, origin),
                       .value = NAN,
                       .low = NAN,
                       .high = NAN};
    return arena_copy(arena, &absent, sizeof absent);
}

static const Point *point_argument(lua_State *lua, int index) {
    return &((const Measurement *)lua_touserdata(lua, 1))->points[lua_tointeger(lua, index) - 1];
}

const char *native_traced_note(const Estimate *estimate) {
    return estimate->origin == ORIGIN_TRACED && estimate->status == STATUS_OK ? estimate->note : NULL;
}

void native_add_notes(EstimateReader *reader, const Point *point, const Estimate *estimate) {
    if (point->metric_note)
        reader_note(reader, point->metric_note);
    if (native_traced_note(estimate))
        reader_note(reader, estimate->note);
}

// What one table of a point's metrics reads.
typedef struct {
    const Point *point;
    Origin origin; // ORIGIN_COUNT for the point itself
    bool held_out; // leave out the repetitions on which `fastest` or `slowest` chose the point
} MetricSource;

static int read_metric(lua_State *lua);

static void push_metric_reader(lua_State *lua, MetricSource source) {
    *(MetricSource *)lua_newuserdatauv(lua, sizeof source, 0) = source;
    lua_pushcclosure(lua, read_metric, 1);
}

// If `name` is that of an origin, as in `point.traced`, this pushes a table of that origin's metrics.
static bool push_origin_table(lua_State *lua, const MetricSource *source, const char *name) {
    static const Origin origins[] = {ORIGIN_TRACED, ORIGIN_PROBED, ORIGIN_MODELLED};
    for (size_t i = 0; source->origin == ORIGIN_COUNT && i < COUNT_OF(origins); i++) {
        if (*name != *origin_names[origins[i]] || !text_equal(name, origin_names[origins[i]]))
            continue;
        lua_newtable(lua);
        lua_createtable(lua, 0, 1);
        push_metric_reader(lua, (MetricSource){source->point, origins[i], source->held_out});
        lua_setfield(lua, -2, "__index");
        lua_setmetatable(lua, -2);
        return true;
    }
    return false;
}

// The __index of a point.
static int read_metric(lua_State *lua) {
    Interpreter *interpreter = interpreter_of(lua);
    const MetricSource *source = lua_touserdata(lua, lua_upvalueindex(1));
    const Point *point = source->point;
    const char *name = lua_tostring(lua, 2);
    if (!name)
        return luaL_error(lua, "the name of an axis or a metric must be a string, not %s",
                          luaL_typename(lua, 2));
    if (push_origin_table(lua, source, name))
        return 1;
    Error error;
    const Estimate *estimate =
        notebook_metric(&(Notebook){.interpreter = interpreter}, point, name, source->origin, &error);
    if (!estimate || !interpreter->reader)
        return luaL_error(lua, "%s",
                          estimate ? "`where` selects by kernel and axes, and cannot read metrics"
                                   : error.message);
    size_t skipped = source->held_out ? estimate_choosing_count(estimate->count) : 0;
    native_add_notes(interpreter->reader, point, estimate);
    lua_pushnumber(lua, reader_value(interpreter->reader, estimate, skipped, point->label));
    return estimate->status < STATUS_SKIPPED ? 1 : luaL_error(lua, "%s has no value", name);
}

// native.metrics(measurement, row, held_out) returns a function that serves as the point's __index.
static int metrics(lua_State *lua) {
    push_metric_reader(lua, (MetricSource){point_argument(lua, 2), ORIGIN_COUNT, lua_toboolean(lua, 3)});
    return 1;
}

static int is_noisy(lua_State *lua) {
    lua_pushboolean(lua, point_argument(lua, 2)->status == STATUS_NOISY);
    return 1;
}

static int add_note(lua_State *lua) {
    if (interpreter_of(lua)->reader)
        reader_note(interpreter_of(lua)->reader, luaL_checkstring(lua, 1));
    return 0;
}

// native.sample_mean(values, min_half_width)
static int sample_mean(lua_State *lua) {
    EstimateReader *reader = interpreter_of(lua)->reader;
    size_t count = lua_rawlen(lua, 1);
    double *values = lua_newuserdatauv(lua, count * sizeof(double), 0);
    for (size_t i = 0; i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, 1, (lua_Integer)i + 1);
        values[i] = lua_tonumber(lua, -1);
    }
    lua_pushnumber(lua, reader ? reader_sample_mean(reader, values, count, lua_tonumber(lua, 2)) : NAN);
    return 1;
}

static int add_doubt(lua_State *lua) {
    reader_doubt(interpreter_of(lua)->reader, luaL_checkstring(lua, 1));
    return 0;
}

const luaL_Reg native_result_functions[] = {{"metrics", metrics},         {"is_noisy", is_noisy},
                                            {"note", add_note},           {"doubt", add_doubt},
                                            {"sample_mean", sample_mean}, {"chooser", native_chooser},
                                            {"average", native_average},  {NULL, NULL}};

static void push_value(lua_State *lua, const Value *value) {
    if (value->type == VALUE_BOOLEAN)
        lua_pushboolean(lua, value->number != 0);
    else if (value->type == VALUE_TEXT || !lua_stringtonumber(lua, value->text))
        lua_pushstring(lua, value->text);
}

// Building the columns can run out of Lua's memory, so it happens inside the protected call.
static int bind_columns(lua_State *lua) {
    const Measurement *results = lua_touserdata(lua, 3);
    lua_newtable(lua);
    for (size_t axis = 0; axis <= results->axis_count; axis++) {
        lua_createtable(lua, (int)results->point_count, 0);
        for (size_t i = 0; i < results->point_count; i++) {
            if (axis)
                push_value(lua, results->points[i].values[axis - 1]);
            else
                lua_pushstring(lua, results->points[i].kernel);
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        lua_setfield(lua, -2, axis ? results->axes[axis - 1].name : "kernel");
    }
    lua_call(lua, 3, 0);
    return 0;
}

bool notebook_bind(Notebook *notebook, size_t index, const Measurement *results, Error *error) {
    lua_State *lua = notebook->interpreter->lua;
    interpreter_begin(notebook->interpreter, "bind");
    lua_pushcfunction(lua, bind_columns);
    lua_insert(lua, -2);
    lua_pushinteger(lua, (lua_Integer)index + 1);
    lua_pushlightuserdata(lua, (void *)results);
    return interpreter_call(notebook->interpreter, 3, error);
}

bool notebook_select(Notebook *notebook, const Cell *cell, size_t **points, size_t *count, Error *error) {
    lua_State *lua = notebook->interpreter->lua;
    interpreter_begin(notebook->interpreter, "select");
    lua_pushinteger(lua, cell - notebook->cells + 1);
    if (!interpreter_call(notebook->interpreter, 1, error))
        return false;
    *count = lua_rawlen(lua, -1);
    *points = NEW(notebook->interpreter->arena, size_t, *count);
    for (size_t i = 0; i < *count; i++, lua_pop(lua, 1)) {
        list_item(lua, i);
        (*points)[i] = (size_t)lua_tointeger(lua, -1) - 1;
    }
    return true;
}

// A call of one of a cell's functions.
typedef struct {
    Notebook *notebook;
    const Cell *cell;
    const char *key;    // under which the cell has the function; NULL for a figure's value at a point
    size_t point;       // that point's index
    const char *metric; // and that value's metric
    const char *text;   // receives the result if it is a string
    bool truth;         // and this if it is a boolean
} CellCall;

static bool call_cell(void *context, EstimateReader *reader, double *result, Error *error) {
    CellCall *call = context;
    Interpreter *interpreter = call->notebook->interpreter;
    lua_State *lua = interpreter->lua;
    interpreter_begin(interpreter, call->key ? "call" : "metric");
    lua_pushinteger(lua, call->cell - call->notebook->cells + 1);
    if (call->key)
        lua_pushstring(lua, call->key);
    else
        lua_pushinteger(lua, (lua_Integer)call->point + 1);
    lua_pushstring(lua, call->metric);
    interpreter->reader = reader;
    bool called = interpreter_call(interpreter, 3, error);
    interpreter->reader = NULL;
    int type = called ? lua_type(lua, -1) : LUA_TNONE;
    if (type == LUA_TSTRING)
        call->text = arena_text(interpreter->arena, lua_tostring(lua, -1));
    call->truth = type == LUA_TBOOLEAN && lua_toboolean(lua, -1);
    *result = type == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
    return called;
}

static bool evaluate_call(CellCall *call, size_t resamples, Outcome *outcome, Error *error) {
    state_hold_timer();
    bool evaluated =
        interval_evaluate(call->notebook->interpreter->arena, call_cell, call, resamples, outcome, error);
    state_release_timer();
    return evaluated;
}

bool notebook_claim_value(Notebook *notebook, const Cell *claim, size_t resamples, Outcome *outcome,
                          Error *error) {
    CellCall call = {.notebook = notebook, .cell = claim, .key = "value"};
    return evaluate_call(&call, resamples, outcome, error);
}

bool notebook_set_result(Notebook *notebook, const Cell *claim, Verdict verdict, const Outcome *outcome,
                         Error *error) {
    lua_State *lua = notebook->interpreter->lua;
    const double numbers[] = {outcome->value, outcome->low, outcome->high};
    interpreter_begin(notebook->interpreter, "set_result");
    lua_pushinteger(lua, claim - notebook->cells + 1);
    lua_pushstring(lua, verdict_names[verdict]);
    lua_pushboolean(lua, outcome->status == STATUS_NOISY);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (isfinite(numbers[i]))
            lua_pushnumber(lua, numbers[i]);
        else
            lua_pushnil(lua);
    }
    return interpreter_call(notebook->interpreter, 3 + COUNT_OF(numbers), error);
}

bool notebook_figure_value(Notebook *notebook, const Cell *figure, size_t point, const char *metric,
                           size_t resamples, Outcome *outcome, Error *error) {
    CellCall call = {.notebook = notebook, .cell = figure, .point = point, .metric = metric};
    return evaluate_call(&call, resamples, outcome, error);
}

bool notebook_is_drawn(Notebook *notebook, const Cell *figure, bool *drawn, Error *error) {
    CellCall call = {.notebook = notebook, .cell = figure, .key = "when", .truth = true};
    Outcome outcome;
    bool evaluated = !figure->conditional || evaluate_call(&call, 0, &outcome, error);
    *drawn = call.truth;
    return evaluated;
}

bool notebook_text(Notebook *notebook, const Cell *cell, const char **text, Outcome *outcome, Error *error) {
    CellCall call = {
        .notebook = notebook, .cell = cell, .key = cell->kind == CELL_FIGURE ? "caption" : "text"};
    bool evaluated = evaluate_call(&call, 0, outcome, error);
    *text = call.text;
    return evaluated;
}
