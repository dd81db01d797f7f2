// Writes a user's text into a Lua script, so that it stays text.
#pragma once

#include "base/arena.h"

// The text between double quotes.
const char *lua_text_quoted(Arena *arena, const char *text);
