// Bytes or text that grow at the end.
#pragma once

#include "base/arena.h"

typedef struct {
    char *bytes; // followed by a NUL; NULL until something is added
    size_t length, capacity;
} Buffer;

void buffer_add(Buffer *buffer, const void *bytes, size_t length);
void buffer_text(Buffer *buffer, const char *text);
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Adds the separator unless the buffer is empty.
void buffer_separate(Buffer *buffer, const char *separator);
// Moves the text into the arena and frees the buffer.
char *buffer_finish(Buffer *buffer, Arena *arena);
void buffer_free(Buffer *buffer);
