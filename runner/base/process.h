// Runs a tool, without a shell, and collects what it prints.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    bool succeeded;
    char *output, *diagnostics;
} ToolResult;

enum { TOOL_SECONDS = 20, TOOL_MEMORY_GIB = 4, TOOL_FILE_MIB = 512 };

// False only if the tool could not be started. `arguments` ends with NULL; `directory` may be NULL.
bool process_run(Arena *arena, const char *const *arguments, const char *directory, ToolResult *result,
                 Error *error);
// Where PATH has the program, or NULL.
const char *process_find(Arena *arena, const char *program);
// The line of `program --version` that holds its number, or NULL.
const char *process_version(Arena *arena, const char *program);
