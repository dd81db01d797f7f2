// The memory of one rendering, and the jump that ends a rendering when it fails.
#include "render_arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Allocation {
    struct Allocation *older, *newer;
    _Alignas(max_align_t) char bytes[];
} Allocation;

static Allocation *allocation_of(const void *memory) {
    return (Allocation *)((const char *)memory - offsetof(Allocation, bytes));
}

// Points the block's neighbours at it.
static void *link_in(RenderArena *arena, Allocation *block) {
    if (!block)
        render_arena_fail(arena, "out of memory");
    *(block->newer ? &block->newer->older : &arena->newest) = block;
    if (block->older)
        block->older->newer = block;
    return block->bytes;
}

void *render_arena_allocate(RenderArena *arena, size_t count, size_t item_bytes) {
    Allocation *block = NULL;
    if (count < SIZE_MAX / 2 / item_bytes)
        block = calloc(1, sizeof *block + count * item_bytes);
    if (block)
        block->older = arena->newest;
    return link_in(arena, block);
}

void *render_arena_resize(RenderArena *arena, void *memory, size_t bytes) {
    if (!memory)
        return render_arena_allocate(arena, bytes, 1);
    return link_in(arena, realloc(allocation_of(memory), sizeof(Allocation) + bytes));
}

void render_arena_release(RenderArena *arena, const void *memory) {
    if (!memory)
        return;
    Allocation *block = allocation_of(memory);
    *(block->newer ? &block->newer->older : &arena->newest) = block->older;
    if (block->older)
        block->older->newer = block->newer;
    free(block);
}

char *render_arena_format(RenderArena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = ALLOCATE(arena, char, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void render_arena_fail(RenderArena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(arena->error, sizeof arena->error, format, arguments);
    va_end(arguments);
    longjmp(arena->on_failure, 1);
}

void render_arena_free(RenderArena *arena) {
    while (arena->newest) {
        Allocation *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
