// Reads the built-in Lua tables.
#include "notebook/tables.h"

#include "base/text.h"
#include "host/port_names.h"
#include "notebook/state.h"

#include <string.h>

static EventTable read_events(lua_State *lua, Arena *arena) {
    EventTable table = {field_text(lua, arena, "name"), field_text(lua, arena, "libpfm"), NULL,
                        lua_rawlen(lua, -1)};
    table.rows = NEW(arena, EventRow, table.count);
    for (size_t i = 0; i < table.count; i++, lua_pop(lua, 1)) {
        list_item(lua, i);
        table.rows[i] = (EventRow){field_text(lua, arena, "metric"), field_text(lua, arena, "libpfm"),
                                   (uint64_t)field_integer(lua, "config", 0), field_text(lua, arena, "group"),
                                   field_boolean(lua, "busy")};
    }
    return table;
}

static PortChoices read_choices(lua_State *lua, Arena *arena, UnitKind kind) {
    PortChoices choices = {0};
    char *rest = (char *)field_text(lua, arena, unit_names[kind]);
    for (const char *text; (text = strsep(&rest, "|"));) {
        PortList *list = PUSH(arena, choices.lists, choices.count);
        list->text = text;
        list->names = text_words(arena, text, &list->count);
    }
    return choices;
}

static const PortNames *read_port_names(lua_State *lua, Arena *arena, const char *uarch) {
    PortNames *names = NULL;
    if (lua_getfield(lua, -1, uarch) == LUA_TTABLE) {
        names = NEW(arena, PortNames, 1);
        for (UnitKind kind = 0; kind < UNIT_COUNT; kind++)
            names->kinds[MAP_USUAL][kind] = names->kinds[MAP_WIDE][kind] = read_choices(lua, arena, kind);
        bool has_wide = lua_getfield(lua, -1, "wide") == LUA_TTABLE;
        for (UnitKind kind = 0; has_wide && kind < UNIT_COUNT; kind++)
            if (field_type(lua, unit_names[kind]) == LUA_TSTRING)
                names->kinds[MAP_WIDE][kind] = read_choices(lua, arena, kind);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return names;
}

static CpuRow read_cpu(lua_State *lua, Arena *arena, const Catalog *catalog) {
    CpuRow row = {.uarch = field_text(lua, arena, "uarch"),
                  .vendor = field_text(lua, arena, "vendor"),
                  .family = (unsigned)field_integer(lua, "family", 0),
                  .first_model = (unsigned)field_integer(lua, "first_model", 0),
                  .last_model = (unsigned)field_integer(lua, "last_model", 0),
                  .first_stepping = (unsigned)field_integer(lua, "first_stepping", 0),
                  .last_stepping = (unsigned)field_integer(lua, "last_stepping", UINT32_MAX),
                  .core_type = (unsigned)field_integer(lua, "core_type", 0),
                  .width = field_number(lua, "width", 0),
                  .primed = field_boolean(lua, "primed"),
                  .miscounted = field_text(lua, arena, "miscounted"),
                  .miscount = field_text(lua, arena, "miscount"),
                  .unmodelled = field_boolean(lua, "unmodelled"),
                  .fuses = field_text(lua, arena, "fuses"),
                  .model = field_text(lua, arena, "model"),
                  .model_units = field_text(lua, arena, "units")};
    const char *events = field_text(lua, arena, "events");
    for (size_t i = 0; i < catalog->table_count; i++)
        if (text_equal(catalog->tables[i].name, events))
            row.events = &catalog->tables[i];
    return row;
}

Catalog tables_load(Arena *arena) {
    lua_State *lua = state_open();
    Catalog catalog = {0};
    state_require(lua, "events");
    catalog.table_count = lua_rawlen(lua, -1);
    catalog.tables = NEW(arena, EventTable, catalog.table_count);
    for (size_t i = 0; i < catalog.table_count; i++, lua_pop(lua, 1)) {
        list_item(lua, i);
        catalog.tables[i] = read_events(lua, arena);
    }
    state_require(lua, "cpus");
    catalog.cpu_count = lua_rawlen(lua, -1);
    catalog.cpus = NEW(arena, CpuRow, catalog.cpu_count);
    for (size_t i = 0; i < catalog.cpu_count; i++, lua_pop(lua, 1)) {
        list_item(lua, i);
        catalog.cpus[i] = read_cpu(lua, arena, &catalog);
    }
    state_require(lua, "port_names");
    for (CpuRow *row = catalog.cpus; row < catalog.cpus + catalog.cpu_count; row++)
        row->port_names = read_port_names(lua, arena, row->uarch);
    state_close(lua);
    return catalog;
}

Properties tables_glossary(Arena *arena) {
    lua_State *lua = state_open();
    Properties glossary = {0};
    state_require(lua, "glossary");
    for (size_t i = 0, count = lua_rawlen(lua, -1); i < count; i++, lua_pop(lua, 1)) {
        list_item(lua, i);
        properties_set(arena, &glossary, field_text(lua, arena, "term"), field_text(lua, arena, "meaning"));
    }
    state_close(lua);
    return glossary;
}
