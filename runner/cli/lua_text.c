// Quotes text for Lua.
#include "cli/lua_text.h"

#include "base/buffer.h"

#include <string.h>

const char *lua_text_quoted(Arena *arena, const char *text) {
    Buffer quoted = {0};
    for (; *text; text++)
        buffer_format(&quoted, (unsigned char)*text < ' ' || strchr("\"\\", *text) ? "\\%03d" : "%c",
                      (unsigned char)*text);
    return arena_format(arena, "\"%s\"", buffer_finish(&quoted, arena));
}
