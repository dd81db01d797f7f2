// Lays out a measurement's points, and reads the kernel that Lua resolves for each.
#include "base/hash.h"
#include "base/text.h"
#include "notebook/interpreter.h"

// The functions that take a KernelReader read the table on top of the Lua stack.
typedef struct {
    lua_State *lua;
    Arena *arena;
    Map texts; // those already copied, by their hash
} KernelReader;

// NULL unless the key holds a string. Most points of a sweep have the same text, so they share one copy.
static const char *read_bytes(KernelReader *reader, const char *key, size_t *length) {
    const char *copy = NULL;
    *length = 0;
    if (lua_getfield(reader->lua, -1, key) == LUA_TSTRING) {
        const char *text = lua_tolstring(reader->lua, -1, length);
        void **slot = map_slot(reader->arena, &reader->texts, hash_bytes(HASH_START, text, *length));
        if (!*slot)
            *slot = arena_copy(reader->arena, text, *length);
        copy = *slot;
    }
    lua_pop(reader->lua, 1);
    return copy;
}

static const char *read_text(KernelReader *reader, const char *key) {
    size_t length;
    return read_bytes(reader, key, &length);
}

static uint64_t read_integer(const KernelReader *reader, const char *key, lua_Integer otherwise) {
    return (uint64_t)field_integer(reader->lua, key, otherwise);
}

// The position of the key's text among the NULL-terminated choices; 0 if the key is absent.
static unsigned read_choice(KernelReader *reader, const char *key, const char *const *choices) {
    const char *text = read_text(reader, key);
    for (unsigned i = 0; choices[i]; i++)
        if (text_equal(choices[i], text))
            return i;
    return 0;
}

// Reads a plain field that the script has set. False if the field's row in C cannot hold the value.
static bool read_field_value(KernelReader *reader, const KernelField *field, KernelFieldValue *value) {
    lua_State *lua = reader->lua;
    bool fits;
    if (field->kind == FIELD_TEXT) {
        value->text = read_text(reader, field->name);
        return value->text != NULL;
    }
    int type = lua_getfield(lua, -1, field->name);
    if (field->choices) {
        value->integer = kernel_field_choice(field, luaL_tolstring(lua, -1, NULL));
        lua_pop(lua, 1);
        fits = value->integer >= 0;
    } else if (field->kind == FIELD_BOOLEAN) {
        value->integer = lua_toboolean(lua, -1);
        fits = type == LUA_TBOOLEAN;
    } else if (field->kind == FIELD_NUMBER) {
        value->number = lua_tonumber(lua, -1);
        fits = type == LUA_TNUMBER;
    } else {
        value->integer = lua_tointeger(lua, -1);
        fits = lua_isinteger(lua, -1);
    }
    lua_pop(lua, 1);
    return fits;
}

static bool read_plain_fields(KernelReader *reader, KernelFields *fields, Error *error) {
    for (size_t i = 0; i < kernel_field_count; i++) {
        const KernelField *field = &kernel_field_table[i];
        KernelFieldValue value = kernel_field_unset(field);
        if (field_type(reader->lua, field->name) != LUA_TNIL && !read_field_value(reader, field, &value))
            return FAIL(error,
                        "lua/kernel_fields.lua accepts a value of `%s` that its row in "
                        "runner/records/kernel_fields.h cannot hold",
                        field->name);
        kernel_field_set(fields, field, value);
    }
    return true;
}

static void read_data(KernelReader *reader, Kernel *kernel) {
    static const char *const fills[] = {"zero", "random", "bytes", "chase", NULL};
    lua_State *lua = reader->lua;
    kernel->data_count = field_list(lua, "data");
    kernel->data = NEW(reader->arena, Data, kernel->data_count);
    for (size_t i = 0; i < kernel->data_count; i++) {
        list_item(lua, i);
        Data *data = &kernel->data[i];
        *data = (Data){.name = read_text(reader, "name"),
                       .size = read_integer(reader, "size", 0),
                       .align = read_integer(reader, "align", 0),
                       .offset = read_integer(reader, "offset", 0),
                       .stride = read_integer(reader, "stride", 0),
                       .fill = read_choice(reader, "fill", fills),
                       .huge = field_boolean(lua, "huge"),
                       .shifts = field_boolean(lua, "shifts"),
                       .cursor = read_text(reader, "cursor")};
        data->pattern = read_bytes(reader, "pattern", &data->pattern_bytes);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static void read_expected(KernelReader *reader, Kernel *kernel) {
    lua_State *lua = reader->lua;
    kernel->expected_iterations = read_integer(reader, "expected_iterations", 1);
    kernel->expected_length = read_integer(reader, "expected_length", 0);
    kernel->expected_bytes = read_text(reader, "expected_bytes");
    kernel->expected_count = field_list(lua, "expected");
    kernel->expected = NEW(reader->arena, Expected, kernel->expected_count);
    for (size_t i = 0; i < kernel->expected_count; i++) {
        list_item(lua, i);
        kernel->expected[i] = (Expected){read_text(reader, "name"), read_integer(reader, "value", 0)};
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

// Reads the table that kernel.resolve in lua/kernel.lua returns.
static bool read_kernel(KernelReader *reader, Kernel *kernel, Error *error) {
    static const char *const forms[] = {"body", "loop", "c", NULL};
    kernel->line = (int)read_integer(reader, "line", 0);
    kernel->skipped = read_text(reader, "skipped");
    kernel->form = read_choice(reader, "form", forms);
    for (Part part = 0; part < PART_COUNT; part++)
        kernel->parts[part] = read_text(reader, part == PART_LOOP ? forms[kernel->form] : part_names[part]);
    read_data(reader, kernel);
    read_expected(reader, kernel);
    if (!read_plain_fields(reader, &kernel->fields, error))
        return false;
    if (kernel->form == FORM_C) {
        kernel->cc = kernel->cc ? kernel->cc : "cc";
        kernel->cflags = kernel->cflags ? kernel->cflags : "-O2";
    }
    return true;
}

// Sets the point's value on each axis, and pushes a list of those values' positions for Lua. The last axis
// varies fastest from one point to the next.
static void push_axis_positions(lua_State *lua, const MeasurementSpec *spec, size_t point_index,
                                Point *point) {
    size_t rest = point_index;
    lua_newtable(lua);
    for (size_t number = spec->axis_count; number > 0; number--) {
        const Axis *axis = &spec->axes[number - 1];
        size_t position = rest % axis->count;
        rest /= axis->count;
        point->values[number - 1] = &axis->values[position];
        lua_pushinteger(lua, (lua_Integer)position + 1);
        lua_rawseti(lua, -2, (lua_Integer)number);
    }
}

static bool plan_points(Notebook *notebook, size_t index, Arena *arena, Measurement *measurement,
                        Kernel **kernels, Error *error) {
    Interpreter *interpreter = notebook->interpreter;
    lua_State *lua = interpreter->lua;
    const MeasurementSpec *spec = &notebook->measurements[index];
    KernelReader reader = {.lua = lua, .arena = arena};
    *measurement = (Measurement){.name = spec->name,
                                 .axes = spec->axes,
                                 .axis_count = spec->axis_count,
                                 .points = NEW(arena, Point, spec->point_count),
                                 .point_count = spec->point_count};
    *kernels = NEW(arena, Kernel, spec->point_count);
    for (size_t i = 0; i < spec->point_count; i++) {
        Point *point = &measurement->points[i];
        Kernel *kernel = &(*kernels)[i];
        size_t kernel_index = i / (spec->point_count / spec->kernel_count);
        point->kernel = spec->kernels[kernel_index];
        point->values = NEW(arena, const Value *, spec->axis_count);
        interpreter_begin(interpreter, "resolve");
        lua_pushinteger(lua, (lua_Integer)index + 1);
        lua_pushinteger(lua, (lua_Integer)kernel_index + 1);
        push_axis_positions(lua, spec, i, point);
        point->label = measurement_label(arena, measurement, point);
        if (!interpreter_call(interpreter, 3, error)) {
            if (spec->axis_count)
                error_describe(error, true, "%s\n    at the point %s", error->message, point->label);
            return false;
        }
        if (!read_kernel(&reader, kernel, error))
            return false;
        kernel->label = point->label;
        kernel->file = interpreter_file(interpreter);
        point->plan_hash = hash_name(arena, kernel_hash(kernel));
        point->unroll = kernel->unroll;
        point->threads = kernel->threads;
        point->per = kernel->per;
    }
    return true;
}

bool notebook_plan(Notebook *notebook, size_t index, Arena *arena, Measurement *measurement, Kernel **kernels,
                   Error *error) {
    state_hold_timer();
    bool planned = plan_points(notebook, index, arena, measurement, kernels, error);
    state_release_timer();
    return planned;
}
