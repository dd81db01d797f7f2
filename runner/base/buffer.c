// Bytes or text that grow at the end.
#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *extend(Buffer *buffer, size_t length) {
    if (!buffer->bytes || buffer->length + length >= buffer->capacity) {
        buffer->capacity = 2 * buffer->length + length + 64;
        buffer->bytes = memory_resize(buffer->bytes, buffer->capacity);
    }
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
    return buffer->bytes + buffer->length - length;
}

void buffer_add(Buffer *buffer, const void *bytes, size_t length) {
    char *room = extend(buffer, length);
    if (length)
        memcpy(room, bytes, length);
}

void buffer_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(extend(buffer, length), length + 1, format, arguments);
    va_end(arguments);
}

void buffer_separate(Buffer *buffer, const char *separator) {
    if (buffer->length)
        buffer_text(buffer, separator);
}

char *buffer_finish(Buffer *buffer, Arena *arena) {
    char *text = arena_copy(arena, buffer->bytes, buffer->length);
    buffer_free(buffer);
    return text;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
