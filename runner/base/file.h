// Whole files in and out. A file that is written appears complete or not at all.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

typedef struct {
    char *bytes; // followed by a NUL
    size_t length;
} Contents;

bool file_read(Arena *arena, const char *path, size_t limit_bytes, Contents *contents, Error *error);
// The first line of a small file such as those of /sys, or NULL.
const char *file_first_line(Arena *arena, const char *path);
bool file_exists(const char *path);
// 0 if there is no such file.
size_t file_size(const char *path);
bool file_is_directory(const char *path);
bool file_make_directories(const char *path, Error *error);
// The names in a directory, sorted bytewise, without those that start with a dot.
bool file_list(Arena *arena, const char *path, const char ***names, size_t *count, Error *error);

typedef struct {
    FILE *stream;
    const char *path;
    char *temporary; // NULL when writing straight to a device or a pipe
} Output;

bool output_open(Output *output, const char *path, Error *error);
// Puts the file in place if every write succeeded; otherwise leaves what was there.
bool output_close(Output *output, Error *error);
// Removes, at any depth, what killed writers left half written.
void output_remove_partial(const char *directory);
bool file_write(const char *path, const void *bytes, size_t length, Error *error);

// A private directory for the files of child processes.
const char *scratch_create(Arena *arena, Error *error);
void scratch_remove(const char *path);
