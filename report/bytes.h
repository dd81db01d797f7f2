// Bytes or text that grow at the end, in a rendering's arena.
#pragma once

#include "render_arena.h"

typedef struct {
    RenderArena *arena;
    char *data; // followed by a NUL; NULL until something is appended; appending may move it
    size_t length, capacity;
} Bytes;

void bytes_append(Bytes *bytes, const void *data, size_t length);
void bytes_append_text(Bytes *bytes, const char *text);
// Frees the data, and leaves the bytes empty.
void bytes_release(Bytes *bytes);
