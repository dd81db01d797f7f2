// A Lua state with limits on its time and memory, and the built-in modules of lua/.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <lauxlib.h>
#include <lua.h>

enum { SCRIPT_SECONDS = 5, SCRIPT_MEMORY_MIB = 512 };

lua_State *state_open(void);
void state_close(lua_State *lua);
// The text of a file of lua/, or NULL.
const char *state_builtin(const char *name);
// Pushes the module.
void state_require(lua_State *lua, const char *name);
// lua_pcall with one result, within the limits. `handler` is the message handler's index. `script` names
// the file in messages that have no line.
bool state_call(lua_State *lua, int arguments, int handler, const char *script, Error *error);
// Between these two the timer keeps running, which saves each state_call three system calls. Each call still
// has its own limit.
void state_hold_timer(void);
void state_release_timer(void);

// The functions below read the table on top of the stack.
const char *field_text(lua_State *lua, Arena *arena, const char *key); // NULL if it is no string
lua_Integer field_integer(lua_State *lua, const char *key, lua_Integer otherwise);
double field_number(lua_State *lua, const char *key, double otherwise);
bool field_boolean(lua_State *lua, const char *key);
int field_type(lua_State *lua, const char *key);
// Pushes the field, and returns its length; 0 unless it is a table.
size_t field_list(lua_State *lua, const char *key);
const char **field_texts(lua_State *lua, Arena *arena, const char *key, size_t *count);
// Pushes an item, counting from 0.
void list_item(lua_State *lua, size_t index);
