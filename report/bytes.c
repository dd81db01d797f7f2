// Bytes or text that grow at the end.
#include "bytes.h"

#include <string.h>

void bytes_append(Bytes *bytes, const void *data, size_t length) {
    if (!length)
        return;
    if (!bytes->data || bytes->length + length >= bytes->capacity) {
        bytes->capacity = 2 * bytes->length + length + 256;
        bytes->data = render_arena_resize(bytes->arena, bytes->data, bytes->capacity);
    }
    memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
    bytes->data[bytes->length] = '\0';
}

void bytes_release(Bytes *bytes) {
    render_arena_release(bytes->arena, bytes->data);
    *bytes = (Bytes){.arena = bytes->arena};
}

void bytes_append_text(Bytes *bytes, const char *text) {
    bytes_append(bytes, text, strlen(text));
}
