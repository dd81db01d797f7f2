// A Lua state with limits on its time and memory.
#include "notebook/state.h"

#include "base/text.h"
#include "notebook/notebook.h"

#include <lualib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

extern const char embedded_modules[];

enum { TICKS_PER_SECOND = 10 };

// For the timer's signal handler, which takes no argument.
static struct {
    lua_State *lua;
    const char *script;
    volatile sig_atomic_t calling, ticks; // the ticks are those since the call began
    unsigned holds;
    void (*on_stuck)(const char *script);
} watched;

static void *allocate(void *context, void *memory, size_t old_bytes, size_t new_bytes) {
    size_t *used = context, released = memory ? old_bytes : 0;
    if (new_bytes > released && new_bytes - released > ((size_t)SCRIPT_MEMORY_MIB << 20) - *used)
        return NULL;
    *used += new_bytes - released;
    if (new_bytes)
        return memory_resize(memory, new_bytes);
    free(memory);
    return NULL;
}

const char *state_builtin(const char *name) {
    for (const char *at = embedded_modules; *at;) {
        const char *text = at + strlen(at) + 1;
        if (text_equal(at, name))
            return text;
        at = text + strlen(text) + 1;
    }
    return NULL;
}

static int require_builtin(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1), *text = state_builtin(name);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(lua, -1, name) != LUA_TNIL)
        return 1;
    if (!text ||
        luaL_loadbufferx(lua, text, strlen(text), lua_pushfstring(lua, "=builtin %s", name), "t") != LUA_OK)
        return lua_error(lua);
    lua_call(lua, 0, 1);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, 2, name);
    return 1;
}

void state_require(lua_State *lua, const char *name) {
    lua_pushcfunction(lua, require_builtin);
    lua_pushstring(lua, name);
    lua_call(lua, 1, 1);
}

lua_State *state_open(void) {
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}, {LUA_COLIBNAME, luaopen_coroutine},
                                         {LUA_DBLIBNAME, luaopen_debug}};
    size_t *used = memory_resize(NULL, sizeof *used);
    *used = 0;
    lua_State *lua = lua_newstate(allocate, used);
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    lua_settop(lua, 0);
    lua_register(lua, "require", require_builtin);
    return lua;
}

void state_close(lua_State *lua) {
    void *used;
    lua_getallocf(lua, &used);
    lua_close(lua);
    free(used);
}

// Once the time is up, this hook raises an error at every instruction of the script, so a script cannot catch
// it with pcall and go on. It spares the built-in modules, because the message handler is in one of them.
static void raise_timeout(lua_State *lua, lua_Debug *frame) {
    if (lua_getinfo(lua, "S", frame) && !text_starts(frame->source, "=builtin "))
        luaL_error(lua, "the script passes the limit of %d s of computing", SCRIPT_SECONDS);
}

void notebook_on_stuck(void (*handler)(const char *script)) {
    watched.on_stuck = handler;
}

// A hook cannot stop pattern matching or a coroutine. So a script that runs for another second is stuck.
static void on_timer(int signal) {
    enum { LIMIT = SCRIPT_SECONDS * TICKS_PER_SECOND + 1 }; // the first tick may come at once
    (void)signal;
    if (!watched.calling)
        return;
    if (++watched.ticks == LIMIT)
        lua_sethook(watched.lua, raise_timeout, LUA_MASKCOUNT, 1);
    else if (watched.ticks >= LIMIT + TICKS_PER_SECOND && watched.on_stuck)
        watched.on_stuck(watched.script);
}

void state_hold_timer(void) {
    const struct timeval tick = {.tv_usec = 1000000 / TICKS_PER_SECOND};
    if (watched.holds++)
        return;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

void state_release_timer(void) {
    if (!--watched.holds)
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
}

bool state_call(lua_State *lua, int arguments, int handler, const char *script, Error *error) {
    watched.lua = lua;
    watched.script = script;
    watched.ticks = 0;
    state_hold_timer();
    watched.calling = true;
    int status = lua_pcall(lua, arguments, 1, handler);
    watched.calling = false;
    state_release_timer();
    lua_sethook(lua, NULL, 0, 0);
    if (status == LUA_OK)
        return true;
    const char *message = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "error";
    if (status == LUA_ERRMEM || text_ends(message, "not enough memory"))
        return REFUSE(error, "%s: the script passes the limit of %d MiB of memory", script,
                      SCRIPT_MEMORY_MIB);
    return status == LUA_ERRRUN ? REFUSE(error, "%s", message) : REFUSE(error, "%s: %s", script, message);
}

// The functions below use raw access, because a metamethod of the script would run without the limits.
static int push_field(lua_State *lua, const char *key) {
    lua_pushstring(lua, key);
    return lua_rawget(lua, -2);
}

int field_type(lua_State *lua, const char *key) {
    int type = push_field(lua, key);
    lua_pop(lua, 1);
    return type;
}

const char *field_text(lua_State *lua, Arena *arena, const char *key) {
    size_t length;
    const char *text = push_field(lua, key) == LUA_TSTRING ? lua_tolstring(lua, -1, &length) : NULL;
    text = text ? arena_copy(arena, text, length) : NULL;
    lua_pop(lua, 1);
    return text;
}

lua_Integer field_integer(lua_State *lua, const char *key, lua_Integer otherwise) {
    lua_Integer value = push_field(lua, key) == LUA_TNUMBER ? lua_tointeger(lua, -1) : otherwise;
    lua_pop(lua, 1);
    return value;
}

double field_number(lua_State *lua, const char *key, double otherwise) {
    double value = push_field(lua, key) == LUA_TNUMBER ? lua_tonumber(lua, -1) : otherwise;
    lua_pop(lua, 1);
    return value;
}

bool field_boolean(lua_State *lua, const char *key) {
    push_field(lua, key);
    bool value = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return value;
}

size_t field_list(lua_State *lua, const char *key) {
    return push_field(lua, key) == LUA_TTABLE ? lua_rawlen(lua, -1) : 0;
}

void list_item(lua_State *lua, size_t index) {
    lua_rawgeti(lua, -1, (lua_Integer)index + 1);
}

const char **field_texts(lua_State *lua, Arena *arena, const char *key, size_t *count) {
    *count = field_list(lua, key);
    const char **texts = NEW(arena, const char *, *count);
    for (size_t i = 0; i < *count; i++, lua_pop(lua, 1)) {
        list_item(lua, i);
        texts[i] = arena_text(arena, lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "");
    }
    lua_pop(lua, 1);
    return texts;
}
