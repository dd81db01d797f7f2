// Reads and writes whole files, and handles directories. A file that is written appears complete or not at
// all.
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
// Returns 0 if there is no such file.
size_t file_size(const char *path);
bool file_is_directory(const char *path);
// Whether the two paths lead to one file.
bool file_is_same(const char *path, const char *other);
bool file_is_regular(const char *path);
// Creates the directory and any missing parents, like `mkdir -p`.
bool file_make_directories(const char *path, Error *error);
// The names in a directory, sorted bytewise, without those that start with a dot.
bool file_list(Arena *arena, const char *path, const char ***names, size_t *count, Error *error);

// A file that is being written under a temporary name, PATH.PID.partial.
typedef struct {
    FILE *stream;
    const char *path;
    char *temporary; // NULL when writing straight to a device, a pipe or a symbolic link
} Output;

// Whatever is at the path is replaced, and never written through: a link there may lead to any of the user's
// files.
bool output_open(Output *output, const char *path, Error *error);
// For a path that the user has named. A device, a pipe or a symbolic link there is written to.
bool output_open_named(Output *output, const char *path, Error *error);
// Renames the file to its path if every write succeeded. Otherwise the old file at that path stays.
bool output_close(Output *output, Error *error);
// Removes the temporary CSV, Lua and PDF files that killed processes left in the directory, at any depth.
void output_remove_partial(const char *directory);
// These two write a whole file, through output_open and output_open_named.
bool file_write(const char *path, const void *bytes, size_t length, Error *error);
bool file_write_named(const char *path, const void *bytes, size_t length, Error *error);

// Creates a private temporary directory for the files of child processes. Returns its path, or NULL. If the
// process is interrupted, the directory is removed.
const char *scratch_create(Arena *arena, Error *error);
// Removes the directory and all that it holds.
void scratch_remove(const char *path);
