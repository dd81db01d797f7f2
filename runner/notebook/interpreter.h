// The Lua interpreter of one notebook. Only the files of notebook/ use this header.
#pragma once

#include "base/hash.h"
#include "notebook/notebook.h"
#include "notebook/state.h"

typedef struct Interpreter {
    Arena *arena;
    lua_State *lua;
    NotebookSource script;
    const ScriptFile **files; // in the order loaded, as lua/blame.lua numbers them
    size_t file_count;
    EstimateReader *reader; // through which a script's function reads metrics; NULL when none is running
} Interpreter;

// The bottom of the Lua stack always holds the module lua/notebook.lua and its message handler.
enum { STACK_MODULE = 1, STACK_HANDLER, STACK_BASE = STACK_HANDLER };

static inline Interpreter *interpreter_of(lua_State *lua) {
    return *(Interpreter **)lua_getextraspace(lua);
}

// Clears the stack and pushes a function of lua/notebook.lua.
void interpreter_begin(Interpreter *interpreter, const char *function);
bool interpreter_call(Interpreter *interpreter, int arguments, Error *error);
// Checks the encoding, and adds the file to the list. Returns its text without a byte-order mark, or NULL.
const char *interpreter_add_file(Interpreter *interpreter, const char *path, Contents contents, Error *error);
// The file that the table on top of the stack names in its field `file`.
const ScriptFile *interpreter_file(const Interpreter *interpreter);

// Opens the module `native`: the C functions that the built-in Lua modules call.
int native_open(lua_State *lua);
// The functions of that module that read results.
extern const luaL_Reg native_result_functions[];
// Two of them, from aggregate.c.
int native_chooser(lua_State *lua);
int native_average(lua_State *lua);
// The note that qualifies a traced value, or NULL.
const char *native_traced_note(const Estimate *estimate);
// Passes on the notes that go with reading this estimate of the point.
void native_add_notes(EstimateReader *reader, const Point *point, const Estimate *estimate);
// Whether some CPU has a metric of this name.
bool native_is_metric(const Catalog *catalog, const char *name);
