// The memory of one rendering, which is released all at once. The arena also holds the place to which a
// rendering jumps when it fails, so no function of this library has to return an error.
#pragma once

#include <setjmp.h>
#include <stddef.h>

typedef struct {
    struct Allocation *newest;
    jmp_buf on_failure;
    char error[256];
} RenderArena;

// The memory is zeroed, and aligned for any type.
void *render_arena_allocate(RenderArena *arena, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));
// As realloc and free, for memory from this arena. They keep a long document from holding all that it ever
// used.
void *render_arena_resize(RenderArena *arena, void *memory, size_t bytes) __attribute__((returns_nonnull));
void render_arena_release(RenderArena *arena, const void *memory);
char *render_arena_format(RenderArena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Records the error and jumps to `on_failure`.
_Noreturn void render_arena_fail(RenderArena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void render_arena_free(RenderArena *arena);

#define ALLOCATE(arena, type, count) ((type *)render_arena_allocate((arena), (count), sizeof(type)))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
